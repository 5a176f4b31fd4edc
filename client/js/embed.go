// Package js holds the browser client's source, for Go programs that serve it.
package js

import "embed"

// Files is the ES module. Its entry point is src/index.js.
//
//go:embed src/*.js
var Files embed.FS
