// Selects the columns of a file on a featsift server.
import { parseArgs } from "node:util";
import { Featsift, reasonOf } from "./featsift.js";

const USAGE = "usage: node select.js --target COL [--selector NAME] [-k N] [--params JSON] FILE";

async function main() {
  const text = { type: "string" };
  const options = { target: text, selector: text, k: { ...text, short: "k" }, params: { ...text, default: "{}" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const { target, selector, k, params } = values;
  const { FEATSIFT_SERVER, FEATSIFT_TOKEN } = process.env;
  if (positionals.length !== 1 || !target || !/^\d+$/.test(k ?? "0")) throw new Error(USAGE);
  if (!FEATSIFT_SERVER || !FEATSIFT_TOKEN) throw new Error("set FEATSIFT_SERVER and FEATSIFT_TOKEN");

  const featsift = new Featsift(FEATSIFT_SERVER, FEATSIFT_TOKEN);
  const dataset = await featsift.upload(positionals[0]);
  const settings = { targets: [target], selector, k: k && Number(k), params: JSON.parse(params) };
  let run = await featsift.start(dataset.id, settings);
  for await (const event of featsift.watch(run.id)) {
    console.error(`#${event.sequence} ${Math.round(100 * event.progress.fraction)}% ${event.progress.phase}`);
    run = event.run ?? run;
  }

  if (run.error) throw new Error(`${run.error.reason}: ${run.error.message}`);
  if (run.state !== "STATE_SUCCEEDED") throw new Error(`${run.state}: ${run.stopReason}`);
  for (const { message } of run.warnings) console.error(`warning: ${message}`);
  for (const { name } of await featsift.selected(run.id)) console.log(name);
}

main().catch((error) => {
  const reason = reasonOf(error);
  console.error(`error: ${reason ? `${reason}: ${error.details}` : error.message}`);
  process.exitCode = 1;
});
