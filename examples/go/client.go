package main

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"sort"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"

	api "featsift/api/v1"
)

const patience = 600 // tries, a second apart

var loopback = regexp.MustCompile(`^(localhost|127\.0\.0\.1|\[::1\]):\d+$`)

// dial uses TLS beyond this machine. Dial and WithInsecure work on every gRPC-Go 1.x; their successors do not.
func dial(address string) (*grpc.ClientConn, error) {
	if loopback.MatchString(address) {
		return grpc.Dial(address, grpc.WithInsecure())
	}
	return grpc.Dial(address, grpc.WithTransportCredentials(credentials.NewTLS(nil)))
}

// upload sends a file's bytes, for the server to parse.
func upload(ctx context.Context, datasets api.DatasetServiceClient, path string) (*api.Dataset, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	stream, err := datasets.CreateDataset(ctx)
	if err != nil {
		return nil, err
	}
	header := &api.DatasetHeader{Name: filepath.Base(path)}
	err = stream.Send(&api.CreateDatasetRequest{Part: &api.CreateDatasetRequest_Header{Header: header}})
	for err == nil {
		chunk, size := make([]byte, 1<<20), 0
		if size, err = file.Read(chunk); err == nil {
			err = stream.Send(&api.CreateDatasetRequest{Part: &api.CreateDatasetRequest_Chunk{Chunk: chunk[:size]}})
		}
	}
	if err != io.EOF { // EOF is the file's end, or a refusal that CloseAndRecv will return
		return nil, err
	}
	answer, err := stream.CloseAndRecv()
	return answer.GetDataset(), err
}

func start(ctx context.Context, runs api.RunServiceClient, dataset string, settings *api.Settings) (*api.Run, error) {
	id := make([]byte, 16)
	if _, err := rand.Read(id); err != nil {
		return nil, err
	}
	request := &api.CreateRunRequest{Dataset: dataset, Settings: settings, RequestId: hex.EncodeToString(id)}
	answer, err := runs.CreateRun(ctx, request)
	return answer.GetRun(), err
}

// watch shows each event once, in order, through cuts and restarts, and returns the run as it ended.
func watch(ctx context.Context, runs api.RunServiceClient, run string, show func(*api.Event)) (*api.Run, error) {
	var after uint32
	for tries := 0; tries < patience; tries++ {
		stream, err := runs.WatchRun(ctx, &api.WatchRunRequest{Run: run, AfterSequence: after})
		for err == nil {
			var answer *api.WatchRunResponse
			if answer, err = stream.Recv(); err != nil {
				break
			}
			show(answer.Event)
			if answer.Event.Run != nil {
				return answer.Event.Run, nil
			}
			after, tries = answer.Event.Sequence, 0
		}
		code := status.Code(err)
		if cut := err == io.EOF || code == codes.Unavailable || code == codes.Canceled; !cut || ctx.Err() != nil {
			return nil, err
		}
		if tries == 0 {
			log.Printf("lost the server; resuming after event %d", after)
		}
		time.Sleep(time.Second)
	}
	return nil, fmt.Errorf("the server did not come back")
}

// selected gives the selected columns in pick order. Run.Result.Selected is shorter work, but stops at 1,000.
func selected(ctx context.Context, runs api.RunServiceClient, run string) ([]*api.Feature, error) {
	var picks []*api.Feature
	for token, more := "", true; more; more = token != "" {
		page, err := runs.ListFeatures(ctx, &api.ListFeaturesRequest{Run: run, PageToken: token, PageSize: 1000})
		if err != nil {
			return nil, err
		}
		for _, feature := range page.Features {
			if feature.Status == api.Status_STATUS_SELECTED {
				picks = append(picks, feature)
			}
		}
		token = page.NextPageToken
	}
	sort.Slice(picks, func(i, j int) bool { return picks[i].GetRank() < picks[j].GetRank() })
	return picks, nil
}

// explain starts with the stable name of what went wrong, such as UNKNOWN_COLUMN, if the server gave one.
func explain(err error) string {
	refusal := status.Convert(err)
	for _, detail := range refusal.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.Reason + ": " + refusal.Message()
		}
	}
	return err.Error()
}
