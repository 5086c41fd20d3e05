// Selects the columns of a file on a featsift server.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"strconv"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	api "featsift/api/v1"
)

func main() {
	log.SetFlags(0)
	settings := &api.Settings{Params: &structpb.Struct{}}
	target := flag.String("target", "", "the column to predict")
	flag.StringVar(&settings.Selector, "selector", "", "the selector's name")
	flag.Func("k", "how many columns to select", func(text string) error {
		k, err := strconv.ParseUint(text, 10, 32)
		settings.K = proto.Uint32(uint32(k))
		return err
	})
	flag.Func("params", "the selector's parameters, as JSON", func(text string) error {
		return protojson.Unmarshal([]byte(text), settings.Params)
	})
	flag.Parse()
	settings.Targets = []string{*target}
	address, token := os.Getenv("FEATSIFT_SERVER"), os.Getenv("FEATSIFT_TOKEN")
	if flag.NArg() != 1 || *target == "" {
		log.Fatal("usage: go run . --target COL [--selector NAME] [-k N] [--params JSON] FILE")
	}
	if address == "" || token == "" {
		log.Fatal("error: set FEATSIFT_SERVER and FEATSIFT_TOKEN")
	}
	if err := selectColumns(address, token, flag.Arg(0), settings); err != nil {
		log.Fatal("error: ", explain(err))
	}
}

func selectColumns(address, token, path string, settings *api.Settings) error {
	connection, err := dial(address)
	if err != nil {
		return err
	}
	defer connection.Close()
	ctx := metadata.AppendToOutgoingContext(context.Background(), "authorization", "Bearer "+token)
	runs := api.NewRunServiceClient(connection)

	dataset, err := upload(ctx, api.NewDatasetServiceClient(connection), path)
	if err != nil {
		return err
	}
	run, err := start(ctx, runs, dataset.Id, settings)
	if err != nil {
		return err
	}
	run, err = watch(ctx, runs, run.Id, func(event *api.Event) {
		log.Printf("#%d %.0f%% %s", event.Sequence, 100*event.Progress.GetFraction(), event.Progress.GetPhase())
	})
	switch {
	case err != nil:
		return err
	case run.Error != nil:
		return fmt.Errorf("%s: %s", run.Error.Reason, run.Error.Message)
	case run.State != api.State_STATE_SUCCEEDED:
		return fmt.Errorf("%s: %s", run.State, run.StopReason)
	}

	for _, warning := range run.Warnings {
		log.Print("warning: ", warning.Message)
	}
	picks, err := selected(ctx, runs, run.Id)
	for _, pick := range picks {
		fmt.Println(pick.Name)
	}
	return err
}
