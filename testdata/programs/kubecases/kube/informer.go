package kube

import (
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"example.com/cases/stage"
)

// stop is never closed, but is not nil either.
var stop = make(chan struct{})

type cluster struct{ client *rest.RESTClient }

// newCluster starts the mock and, as any operator has, a few informers that just work.
func newCluster() *cluster {
	scheme := runtime.NewScheme()
	stage.Check(core.AddToScheme(scheme))
	c := &cluster{stage.Must(rest.RESTClientFor(&rest.Config{
		Host:    "http://" + stage.Spawn("api"),
		APIPath: "/api",
		ContentConfig: rest.ContentConfig{
			GroupVersion:         &core.SchemeGroupVersion,
			NegotiatedSerializer: serializer.NewCodecFactory(scheme).WithoutConversion(),
		},
	}))}
	for _, namespace := range []string{quiet, quiet, busy} {
		stage.Must(c.inform(namespace).AddEventHandler(cache.ResourceEventHandlerFuncs{}))
	}
	return c
}

func (c *cluster) inform(namespace string) cache.SharedInformer {
	source := cache.NewListWatchFromClient(c.client, "configmaps", namespace, fields.Everything())
	informer := cache.NewSharedInformer(source, new(core.ConfigMap), 0)
	go informer.Run(stop)
	return informer
}
