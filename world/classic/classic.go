// Package classic holds the field's standard small problems.
package classic

import "github.com/reckon/reckon/tabular"

// must is for tables that are constant and valid.
func must(m *tabular.Model, err error) *tabular.Model {
	if err != nil {
		panic(err)
	}
	return m
}
