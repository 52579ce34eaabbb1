// Package compute provisions virtual machines.
package compute

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"example.com/provisioner/internal/cloud"
	"example.com/provisioner/internal/quota"
	"example.com/provisioner/internal/store"
	"example.com/provisioner/internal/work"
)

// Controller reconciles machines and runs operations on them.
type Controller struct {
	Scheduler *Scheduler

	store     *store.Store
	cloud     *cloud.Client
	addresses *AddressPool
	tasks     *work.Pool
	snapshots *semaphore.Weighted
	firewall  sync.Mutex // The provider rejects concurrent edits of a security group.
}

// New returns a controller.
func New(st *store.Store, cl *cloud.Client, ledger *quota.Ledger) *Controller {
	pool := &AddressPool{cloud: cl, ledger: ledger, assigned: map[string]bool{}}
	ledger.OnShrink = pool.Trim
	return &Controller{
		Scheduler: &Scheduler{inbox: make(chan any, 16), hosts: map[string]string{}},
		store:     st, cloud: cl, addresses: pool,
		tasks: work.NewPool(4), snapshots: semaphore.NewWeighted(2),
	}
}

// Reconcile brings one machine to its desired state.
func (c *Controller) Reconcile(ctx context.Context, name string) error {
	switch m, _ := c.store.Get("machine", name); m.Phase {
	case "Pending":
		return c.create(ctx, name)
	case "Deleting":
		return c.destroy(ctx, name)
	}
	return nil
}

func (c *Controller) create(ctx context.Context, name string) error {
	host := c.Scheduler.Place(name)
	if err := c.addresses.Allocate(ctx, name); err != nil {
		return err
	}
	if err := c.cloud.Await(ctx, "/instances/"+name+"?host="+host); err != nil {
		return err
	}
	if err := c.openPorts(ctx, name); err != nil {
		return err
	}
	if c.store.Advance("machine", name, "Pending", "Ready") {
		c.store.Put(store.Object{Kind: "record", Name: name, Phase: "Pending"})
	}
	return nil
}

func (c *Controller) openPorts(ctx context.Context, name string) error {
	c.firewall.Lock()
	defer c.firewall.Unlock()
	return c.cloud.Call(ctx, "/firewall/"+name)
}

func (c *Controller) destroy(ctx context.Context, name string) error {
	if err := c.cloud.Call(ctx, "/terminate/"+name); err != nil {
		return err
	}
	c.Scheduler.Forget(name)
	c.addresses.Free(name)
	go c.releaseVolume(ctx, name)
	c.store.Advance("record", name, "Ready", "Gone")
	c.store.Advance("machine", name, "Deleting", "Gone")
	return nil
}

// releaseVolume deletes the boot volume, which stays attached for a moment
// after its instance terminates.
func (c *Controller) releaseVolume(ctx context.Context, name string) {
	for delay := 2 * time.Second; ctx.Err() == nil; delay = min(2*delay, 3*time.Minute) {
		err := c.cloud.Call(ctx, "/volumes/"+name)
		if err == nil {
			return
		}
		slog.Debug("volume not released", "name", name, "err", err)
		time.Sleep(delay)
	}
}

// Resize changes a machine's size under a lease.
func (c *Controller) Resize(ctx context.Context, name string) error {
	lease, err := c.cloud.Lease(ctx, name)
	if err != nil {
		return err
	}
	if err := c.cloud.Call(ctx, "/capacity/"+name); err != nil {
		return fmt.Errorf("check capacity: %w", err)
	}
	defer lease.Release()
	return c.cloud.Call(ctx, "/resize/"+name)
}

// Snapshot copies a machine's disk. Two snapshots run at a time.
func (c *Controller) Snapshot(ctx context.Context, name string) error {
	if err := c.snapshots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.snapshots.Release(1)
	return c.cloud.Await(ctx, "/snapshots/"+name)
}

// ApplyStack creates the network resources of a template.
func (c *Controller) ApplyStack(ctx context.Context, name string) error {
	return c.tasks.Do(func() error { return c.rollOut(ctx, name) })
}

func (c *Controller) rollOut(ctx context.Context, name string) error {
	if err := c.cloud.Call(ctx, "/templates/"+name); err != nil {
		return err
	}
	var g errgroup.Group
	for _, kind := range []string{"subnets", "routes", "balancers"} {
		g.Go(func() error {
			return c.tasks.Do(func() error { return c.cloud.Call(ctx, "/"+kind+"/"+name) })
		})
	}
	return g.Wait()
}
