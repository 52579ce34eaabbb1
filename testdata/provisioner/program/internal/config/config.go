// Package config loads the service's settings and reloads them on demand.
package config

import (
	"encoding/json"
	"os"
	"sync"
)

// Config is one immutable version of the settings.
type Config struct {
	CloudURL, PolicyURL, WebhookURL, BillingURL string
	AuditAddr, StateDir                         string
	ReadOnly                                    bool
	Regions, Zones                              []string
	DeployHook, Tunnel                          []string
	ImageAliases                                map[string]string
}

// Manager holds the current settings.
type Manager struct {
	path string
	mu   sync.RWMutex
	cur  *Config
}

// Open reads the settings at path.
func Open(path string) (*Manager, error) {
	m := &Manager{path: path}
	return m, m.Reload()
}

// Reload replaces the settings with the file's contents.
func (m *Manager) Reload() error {
	raw, err := os.ReadFile(m.path)
	if err != nil {
		return err
	}
	next := new(Config)
	if err := json.Unmarshal(raw, next); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cur = next
	return nil
}

// Current returns the settings in force.
func (m *Manager) Current() *Config {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.cur
}

// View runs fn against settings that stay in force until it returns.
func (m *Manager) View(fn func(*Config) error) error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return fn(m.cur)
}

// ResolveImage maps an alias to an image name.
func (m *Manager) ResolveImage(alias string) (string, bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	image, ok := m.cur.ImageAliases[alias]
	return image, ok
}
