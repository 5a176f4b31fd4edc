package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// mapping holds strings, []any and mappings. Every scalar stays as it was
// typed, so that a shortcode such as 0123 or a secret such as 1e5 is not read as a number.
type mapping map[string]any

var (
	variable  = regexp.MustCompile(`\$\{[A-Za-z_][A-Za-z0-9_]*\}`)
	fieldName = regexp.MustCompile(`^[A-Za-z_-]{1,30}[0-9]?$`)
)

func parseTree(source []byte) (any, error) {
	if !utf8.Valid(source) {
		return nil, errors.New("the file must be saved as UTF-8")
	}
	source = bytes.ReplaceAll(bytes.TrimPrefix(source, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	parsed, err := parser.ParseBytes(source, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, syntaxError(err)
	}
	var root any
	for _, doc := range parsed.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		if root != nil {
			return nil, errors.New("the file must hold one YAML document")
		}
		if root, err = (anchors{}).value(doc.Body, ""); err != nil {
			return nil, err
		}
	}
	if root == nil {
		return mapping{}, nil
	}
	return root, nil
}

// syntaxError drops the parser's own words, which quote the source.
func syntaxError(err error) error {
	const advice = `not valid YAML; indent with spaces, close quotes and brackets, and write "${NAME}" in quotes inside [ ] or { }`
	if cause, ok := errors.AsType[yaml.Error](err); ok && cause.GetToken() != nil {
		return fmt.Errorf("line %d: %s", cause.GetToken().Position.Line, advice)
	}
	return errors.New(advice)
}

// anchors are the values named so far with &name.
type anchors map[string]any

func (a anchors) value(node ast.Node, path string) (any, error) {
	switch n := node.(type) {
	case *ast.MappingNode:
		return a.mapping(n.Values, path)
	case *ast.SequenceNode:
		return a.list(n.Values, path)
	case *ast.AnchorNode:
		value, err := a.value(n.Value, path)
		a[n.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		if value, ok := a[n.Value.GetToken().Value]; ok {
			return value, nil
		}
		return nil, fault(path, "names no anchor; put text that starts with * in quotes")
	case *ast.TagNode:
		if n.Start.Value != "!!str" {
			return nil, fault(path, "has a YAML tag; put text that starts with ! in quotes")
		}
		return a.value(n.Value, path)
	case *ast.LiteralNode:
		return expand(n.Value.Value, path)
	case nil, *ast.NullNode:
		return "", nil
	}
	return expand(node.GetToken().Value, path)
}

func (a anchors) list(nodes []ast.Node, path string) (any, error) {
	list := make([]any, len(nodes))
	for i, node := range nodes {
		var err error
		if list[i], err = a.value(node, fmt.Sprintf("%s[%d]", path, i)); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (a anchors) mapping(pairs []*ast.MappingValueNode, path string) (any, error) {
	own, merged := mapping{}, mapping{}
	for _, pair := range pairs {
		key := pair.Key.GetToken()
		// A missing colon, as in {api_key abc123}, makes a secret part of a key.
		if !fieldName.MatchString(key.Value) && !pair.Key.IsMergeKey() {
			return nil, fmt.Errorf(`line %d: unknown field; write each as name: value, and "${NAME}" in quotes inside [ ] or { }`, key.Position.Line)
		}
		if _, twice := own[key.Value]; twice {
			return nil, fault(child(path, key.Value), "is given twice")
		}
		value, err := a.value(pair.Value, child(path, key.Value))
		if err != nil {
			return nil, err
		}
		if base, ok := value.(mapping); ok && pair.Key.IsMergeKey() {
			maps.Copy(merged, base)
		} else {
			own[key.Value] = value
		}
	}
	maps.Copy(merged, own)
	return merged, nil
}

// expand also trims, because a secret read from a file usually ends in a newline.
func expand(text, path string) (string, error) {
	var err error
	text = variable.ReplaceAllStringFunc(text, func(reference string) string {
		name := reference[2 : len(reference)-1]
		value, set := os.LookupEnv(name)
		if !set {
			err = errors.Join(err, fault(path, "the environment variable "+name+" is not set"))
		} else if strings.TrimSpace(value) == "" && reference == text {
			err = fault(path, "the environment variable "+name+" is empty")
		}
		return value
	})
	return strings.TrimSpace(text), err
}

func child(path, name string) string { return strings.TrimPrefix(path+"."+name, ".") }

func fault(path, message string) error {
	if path == "" {
		return errors.New("the file " + message)
	}
	return errors.New(path + ": " + message)
}
