package embedded

import (
	"maps"
	"os"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

// Option changes how Start runs PostgreSQL.
type Option func(*options)

type options struct {
	settings  map[string]string
	throwaway bool
	primary   *Server

	namedDir   string
	searchDirs func() []string
	download   embeddedpostgres.BinaryProvider
}

func newOptions(opts []Option) options {
	o := options{
		settings: map[string]string{
			"listen_addresses":        loopback,
			"unix_socket_directories": "",
			// A failed statement's text and detail can hold a payer's phone number.
			"log_error_verbosity":     "terse",
			"log_min_error_statement": "panic",
			"log_checkpoints":         "off",
		},
		namedDir:   os.Getenv(binVariable),
		searchDirs: installedDirs,
		download:   embeddedpostgres.DownloadProvider{CacheDir: downloadCache(), BaseURL: os.Getenv(mirrorVariable)},
	}
	for _, opt := range opts {
		opt(&o)
	}
	return o
}

// Setting sets one of PostgreSQL's parameters, such as max_connections. It has
// no effect on a server that another process has already started.
func Setting(name, value string) Option {
	return func(o *options) { o.settings[name] = value }
}

// Throwaway is for tests' data, which need not outlive a power cut: nothing is
// synced to disk and, on Linux, the server ends with this process however that ends.
func Throwaway() Option {
	return func(o *options) {
		o.throwaway = true
		maps.Copy(o.settings, map[string]string{"fsync": "off", "full_page_writes": "off"})
	}
}

// StandbyOf fills a new directory from primary and follows it by streaming
// replication, with the same password. SELECT pg_promote() promotes it.
func StandbyOf(primary *Server) Option {
	return func(o *options) { o.primary, o.namedDir = primary, primary.BinDir() }
}
