// Kubecases plays one gRPC, client-go or x/sync scenario and dumps its own goroutines.
// It builds in GOPATH mode against Debian's source packages: see ../cases/record.sh.
package main

import (
	"example.com/cases/stage"
	"example.com/kubecases/kube"
	"example.com/kubecases/limit"
	"example.com/kubecases/rpc"
)

func main() {
	stage.Main(map[string]stage.Scenario{
		"blocked-handler":       {Start: kube.BlockedHandler},
		"cache-never-syncs":     {Start: kube.NeverSyncs},
		"call-grpc":             {Start: rpc.Call},
		"leak-event-handlers":   {Start: kube.Handlers},
		"leak-grpc-connections": {Start: rpc.Connections},
		"leak-grpc-streams":     {Start: rpc.Streams},
		"leak-workqueues":       {Start: kube.Queues},
		"no-free-worker":        {Start: kube.NoFreeWorker},
		"pool-semaphore":        {Start: limit.Semaphore},
		"unreachable-peer":      {Start: rpc.Unreachable},
	}, map[string]stage.Peer{"api": kube.ServeAPI, "grpc": rpc.Serve})
}
