// featsift's API as promises and async iterators, straight from the .proto files.
import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { basename, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import grpc from "@grpc/grpc-js";
import loader from "@grpc/proto-loader";

const protos = process.env.FEATSIFT_PROTOS ?? join(import.meta.dirname, "../../proto");
const definitions = loader.loadSync(
  ["featsift_api/v1/dataset.proto", "featsift_api/v1/run_service.proto", "errors.proto"],
  { includeDirs: [protos, import.meta.dirname], enums: String, defaults: true },
);
const api = grpc.loadPackageDefinition(definitions).featsift_api.v1;
const { "google.rpc.Status": Status, "google.rpc.ErrorInfo": ErrorInfo } = definitions;

const CUTS = [grpc.status.UNAVAILABLE, grpc.status.CANCELLED];
const PATIENCE = 600; // tries, a second apart

export class Featsift {
  constructor(address, token) {
    const local = /^(localhost|127\.0\.0\.1|\[::1\]):\d+$/.test(address);
    const credentials = local ? grpc.credentials.createInsecure() : grpc.credentials.createSsl();
    this.datasets = new api.DatasetService(address, credentials);
    this.runs = new api.RunService(address, credentials);
    this.metadata = new grpc.Metadata();
    this.metadata.set("authorization", `Bearer ${token}`);
  }

  /** Sends a file's bytes, for the server to parse. */
  upload(path) {
    async function* parts() {
      yield { header: { name: basename(path) } };
      for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) yield { chunk };
    }
    return new Promise((resolve, reject) => {
      const call = this.datasets.createDataset(this.metadata, (error, answer) =>
        error ? reject(error) : resolve(answer.dataset),
      );
      pipeline(parts, call).catch((error) => {
        reject(error);
        call.cancel();
      });
    });
  }

  async start(dataset, { params = {}, ...settings }) {
    const request = { dataset, settings: { ...settings, params: toStruct(params) }, requestId: randomUUID() };
    return (await this.#call("createRun", request)).run;
  }

  /** Each event once, in order, through cuts and restarts. The last one carries the run as it ended. */
  async *watch(run) {
    let afterSequence = 0;
    for (let tries = 0; tries < PATIENCE; tries++) {
      try {
        for await (const { event } of this.runs.watchRun({ run, afterSequence }, this.metadata)) {
          yield event;
          if (event.run) return;
          afterSequence = event.sequence;
          tries = 0;
        }
      } catch (error) {
        if (!CUTS.includes(error.code)) throw error;
      }
      if (tries === 0) console.error(`lost the server; resuming after event ${afterSequence}`);
      await sleep(1000);
    }
    throw new Error("the server did not come back");
  }

  /** The selected columns, in pick order. `run.result.selected` is shorter work, but stops at 1,000. */
  async selected(run) {
    const picks = [];
    let pageToken = "";
    do {
      const page = await this.#call("listFeatures", { run, pageToken, pageSize: 1000 });
      picks.push(...page.features.filter((feature) => feature.status === "STATUS_SELECTED"));
      pageToken = page.nextPageToken;
    } while (pageToken);
    return picks.sort((a, b) => a.rank - b.rank);
  }

  #call(method, request) {
    return promisify(this.runs[method]).call(this.runs, request, this.metadata);
  }
}

/** The stable name of what went wrong, such as UNKNOWN_COLUMN, if the server gave one. */
export function reasonOf(error) {
  const [status] = error.metadata?.get("grpc-status-details-bin") ?? [];
  const details = status ? Status.deserialize(status).details : [];
  const info = details.find(({ typeUrl }) => typeUrl.endsWith("/google.rpc.ErrorInfo"));
  return info && ErrorInfo.deserialize(info.value).reason;
}

// proto-loader takes a google.protobuf.Struct only in its spelled-out form, and sends a plain object as an empty one.
function toStruct(object) {
  return { fields: Object.fromEntries(Object.entries(object).map(([key, value]) => [key, toValue(value)])) };
}

function toValue(value) {
  if (value === null) return { nullValue: "NULL_VALUE" };
  if (Array.isArray(value)) return { listValue: { values: value.map(toValue) } };
  if (typeof value === "object") return { structValue: toStruct(value) };
  return { [{ number: "numberValue", string: "stringValue", boolean: "boolValue" }[typeof value]]: value };
}
