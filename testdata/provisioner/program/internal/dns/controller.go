// Package dns publishes machines' records.
package dns

import (
	"context"
	"fmt"
	"hash/crc32"
	"net/http"
	"sync"

	"example.com/provisioner/internal/cloud"
	"example.com/provisioner/internal/store"
)

type zone struct {
	name   string
	mu     sync.Mutex
	serial int
}

// Controller reconciles records.
type Controller struct {
	store *store.Store
	cloud *cloud.Client
	zones []*zone
}

// New returns a controller of the named zones.
func New(st *store.Store, cl *cloud.Client, zones []string) *Controller {
	c := &Controller{store: st, cloud: cl}
	for _, name := range zones {
		c.zones = append(c.zones, &zone{name: name})
	}
	return c
}

// Reconcile publishes one record.
func (c *Controller) Reconcile(ctx context.Context, name string) error {
	z := c.zones[crc32.ChecksumIEEE([]byte(name))%uint32(len(c.zones))]
	if err := z.upsert(ctx, c.cloud, name); err != nil {
		return err
	}
	c.store.Advance("record", name, "Pending", "Ready")
	return nil
}

func (z *zone) upsert(ctx context.Context, cl *cloud.Client, name string) error {
	z.mu.Lock()
	z.serial++
	err := cl.Call(ctx, fmt.Sprintf("/zones/%s/%s?serial=%d", z.name, name, z.serial))
	if cloud.IsStatus(err, http.StatusConflict) {
		return fmt.Errorf("zone %s was edited elsewhere: %w", z.name, err)
	}
	if err != nil {
		z.serial--
	}
	z.mu.Unlock()
	return err
}
