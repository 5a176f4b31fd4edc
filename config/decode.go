package config

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// decode fills a struct from a tree. The YAML library's decoder is no use here:
// its errors quote values, and it would read numbers before ${NAME} is expanded.
func decode(value any, path string, into any) error {
	return assign(value, path, reflect.ValueOf(into).Elem())
}

func assign(value any, path string, target reflect.Value) error {
	kind := target.Kind()
	switch {
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return assign(value, path, target.Elem())
	case kind == reflect.Slice:
		return assignList(value, path, target)
	case kind != reflect.Struct && kind != reflect.Map:
		return assignScalar(value, path, target)
	}
	fields, ok := value.(mapping)
	if !ok {
		return fault(path, "must hold fields, each written as name: value")
	}
	if kind == reflect.Map {
		target.Set(reflect.ValueOf(fields))
		return nil
	}
	return assignFields(fields, path, target)
}

func assignList(value any, path string, target reflect.Value) error {
	list, ok := value.([]any)
	if !ok && value != "" {
		return fault(path, "must be a list, such as [a, b]")
	}
	target.Set(reflect.MakeSlice(target.Type(), len(list), len(list)))
	for i, item := range list {
		if err := assign(item, fmt.Sprintf("%s[%d]", path, i), target.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func assignFields(fields mapping, path string, target reflect.Value) error {
	known := fieldNames(target.Type())
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(known, name) {
			return fault(child(path, name), "unknown field; expected one of "+strings.Join(known, ", "))
		}
	}
	for field, slot := range target.Fields() {
		name, option, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		value, given := fields[name]
		if given && (value != "" || option != "blank") {
			if err := assign(value, child(path, name), slot); err != nil {
				return err
			}
		}
		if option == "required" && (!given || slot.Kind() == reflect.Slice && slot.Len() == 0) {
			return fault(child(path, name), "is required")
		}
	}
	return nil
}

func fieldNames(structure reflect.Type) []string {
	var names []string
	for field := range structure.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func assignScalar(value any, path string, target reflect.Value) error {
	text, ok := value.(string)
	if !ok {
		return fault(path, "must be a single value")
	}
	if text == "" {
		return fault(path, "is empty")
	}
	var err error
	switch slot := target.Addr().Interface().(type) {
	case *string:
		*slot = text
	case *bool:
		if *slot, err = strconv.ParseBool(text); err != nil {
			return fault(path, "must be true or false")
		}
	case *int:
		if *slot, err = strconv.Atoi(text); err != nil || *slot < 0 {
			return fault(path, "must be a whole number, 0 or more")
		}
	case *float64:
		if *slot, err = strconv.ParseFloat(text, 64); err != nil || *slot <= 0 || math.IsNaN(*slot) || math.IsInf(*slot, 0) {
			return fault(path, "must be a number above zero")
		}
	case *time.Duration:
		if *slot, err = time.ParseDuration(text); err != nil || *slot <= 0 {
			return fault(path, "must be a duration above zero, such as 2s or 3m")
		}
	default:
		return fault(path, "has a type that settings cannot take: "+target.Type().String())
	}
	return nil
}
