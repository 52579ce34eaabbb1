// Package certs issues, installs and renews certificates.
package certs

import (
	"context"
	"sync"
	"time"

	"example.com/provisioner/internal/cloud"
	"example.com/provisioner/internal/command"
	"example.com/provisioner/internal/store"
)

// Controller reconciles certificates.
type Controller struct {
	store    *store.Store
	cloud    *cloud.Client
	installs chan chan error
	renewing sync.Map
}

// New returns a controller.
func New(st *store.Store, cl *cloud.Client) *Controller {
	return &Controller{store: st, cloud: cl, installs: make(chan chan error)}
}

// Reconcile issues and installs one certificate.
func (c *Controller) Reconcile(ctx context.Context, name string) error {
	if err := c.cloud.Await(ctx, "/certificates/"+name); err != nil {
		return err
	}
	if err := c.install(ctx); err != nil {
		return err
	}
	c.store.Advance("certificate", name, "Pending", "Ready")
	if _, known := c.renewing.LoadOrStore(name, true); !known {
		go c.renew(ctx, name)
	}
	return nil
}

func (c *Controller) install(ctx context.Context) error {
	done := make(chan error, 1)
	select {
	case c.installs <- done:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	}
}

// RunInstaller runs the deploy hook for one certificate at a time.
func (c *Controller) RunInstaller(ctx context.Context, dir string, hook []string) {
	for {
		select {
		case <-ctx.Done():
			return
		case done := <-c.installs:
			done <- command.Run(ctx, dir, hook, 10*time.Second)
		}
	}
}

func (c *Controller) renew(ctx context.Context, name string) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(60 * 24 * time.Hour):
			c.store.Advance("certificate", name, "Ready", "Pending")
		}
	}
}
