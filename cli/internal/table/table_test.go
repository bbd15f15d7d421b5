package table_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/reckon/reckon/cli/internal/table"
	"github.com/reckon/reckon/eval"
)

func TestNamesStayText(t *testing.T) {
	results := table.Table{
		Columns: []table.Column{table.Col("world", "world", ""), table.Col("reward", "reward", "%.0f")},
		Rows:    [][]any{{"=1|<b>", eval.Estimate{Value: -2, Low: -3, High: -1}}},
	}
	var text strings.Builder
	if err := errors.Join(results.CSV(&text), results.Markdown(&text)); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"world,reward,reward_low,reward_high\n'=1|<b>,-2,-3,-1\n", `| =1\|\<b> | -2 (-3 to -1) |`} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("%q is not in\n%s", want, &text)
		}
	}
}
