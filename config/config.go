// Package config reads the YAML file as typed, validated settings. Its errors
// name the field at fault and never repeat a value, which may be a secret.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a container often has no zone files
)

// Config is one deployment's settings.
type Config struct {
	Listen        string
	PublicURL     string // without a final slash
	DatabaseURL   string
	DataDir       string
	MetricsListen string
	LogLevel      string // debug, info, warn or error
	Timezone      *time.Location
	MaxInFlight   int // new payments under way at once on a replica; 0 is the default
	Gateways      []Gateway
}

type file struct {
	Listen        string    `yaml:"listen"`
	PublicURL     string    `yaml:"public_url"`
	DatabaseURL   string    `yaml:"database_url"`
	DataDir       string    `yaml:"data_dir"`
	MetricsListen string    `yaml:"metrics_listen,blank"`
	LogLevel      string    `yaml:"log_level"`
	Timezone      string    `yaml:"timezone"`
	MaxInFlight   int       `yaml:"max_in_flight"`
	Gateways      []mapping `yaml:"gateways"`
}

// Load reads a file. A relative data_dir is taken from the file's directory.
func Load(path string) (Config, error) {
	source, err := os.ReadFile(filepath.Clean(path))
	if err != nil {
		return Config{}, fmt.Errorf("read the configuration: %w", err)
	}
	c, err := Parse(source)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	if c.DataDir != "" && !filepath.IsAbs(c.DataDir) {
		if c.DataDir, err = filepath.Abs(filepath.Join(filepath.Dir(path), c.DataDir)); err != nil {
			return Config{}, fmt.Errorf("%s: data_dir: %w", path, err)
		}
	}
	return c, nil
}

// Parse reads settings, expanding ${NAME} from the environment.
func Parse(yaml []byte) (Config, error) {
	root, err := parseTree(yaml)
	if err != nil {
		return Config{}, err
	}
	var f file
	if err := decode(root, "", &f); err != nil {
		return Config{}, err
	}
	c := Config{
		Listen:        cmp.Or(f.Listen, "127.0.0.1:8080"),
		DatabaseURL:   f.DatabaseURL,
		DataDir:       f.DataDir,
		MetricsListen: f.MetricsListen,
		LogLevel:      cmp.Or(strings.ToLower(f.LogLevel), "info"),
		MaxInFlight:   f.MaxInFlight,
	}
	if c.Timezone, err = time.LoadLocation(f.Timezone); err != nil || f.Timezone == "Local" {
		return Config{}, errors.New("timezone: must be an IANA name such as Africa/Lusaka")
	}
	if c.Gateways, err = parseGateways(f.Gateways); err != nil {
		return Config{}, err
	}
	if err := c.check(); err != nil {
		return Config{}, err
	}
	if c.PublicURL, err = c.publicURL(f.PublicURL); err != nil {
		return Config{}, fmt.Errorf("public_url: %w", err)
	}
	return c, nil
}

func (c Config) check() error {
	switch {
	case !isAddress(c.Listen):
		return errors.New("listen: must be a host and port such as 127.0.0.1:8080")
	case c.MetricsListen != "" && !isAddress(c.MetricsListen):
		return errors.New("metrics_listen: must be a host and port such as 127.0.0.1:9090")
	case c.DatabaseURL != "" && c.DataDir != "":
		return errors.New("database_url and data_dir: give one of the two, not both")
	case !slices.Contains([]string{"debug", "info", "warn", "error"}, c.LogLevel):
		return errors.New("log_level: must be debug, info, warn or error")
	}
	return nil
}

func (c Config) publicURL(given string) (string, error) {
	host, _, _ := net.SplitHostPort(c.Listen)
	switch {
	case given != "":
		return baseURL(given)
	case IsLoopback(host):
		return "http://" + c.Listen, nil
	case len(c.Gateways) > 0:
		return "", errors.New("is required when listen is not a loopback address: gateways call back there")
	}
	return "", nil
}

func isAddress(address string) bool {
	_, port, splitErr := net.SplitHostPort(address)
	_, portErr := strconv.ParseUint(port, 10, 16)
	return splitErr == nil && portErr == nil
}

// baseURL checks an address that paths will be added to.
func baseURL(text string) (string, error) {
	u, err := url.Parse(text)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return "", errors.New("must be a URL such as https://pay.example.com")
	case u.Scheme == "http" && !IsLoopback(u.Hostname()):
		return "", errors.New("must be HTTPS unless it is a loopback address")
	case u.User != nil || strings.ContainsAny(text, "?#"):
		return "", errors.New("must have no user name, query or fragment")
	}
	return strings.TrimRight(u.String(), "/"), nil
}

// IsLoopback reports whether a host name or IP address can only mean this machine.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
