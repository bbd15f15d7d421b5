package param_test

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/reckon/reckon/internal/param"
	"github.com/reckon/reckon/internal/testkit"
)

type common struct {
	Budget time.Duration `flag:"budget"`
}

type config struct {
	common
	Depth    int        `flag:"depth" range:"1,10"`
	Lambda   *float64   `flag:"lambda" range:"0,1e9"`
	Greedy   bool       `flag:"greedy"`
	Bound    string     `flag:"bound"`
	Address  netip.Addr `flag:"address"`
	Untagged int
}

func TestEachKindOfFieldIsDecoded(t *testing.T) {
	c := testkit.Must(param.Decode[config](map[string]string{
		"budget": "0.05", "depth": "3", "lambda": "0", "greedy": "Yes", "bound": "mdp", "address": "127.0.0.1", "other": "x",
	}))
	if c.Budget != 50*time.Millisecond || c.Depth != 3 || c.Lambda == nil || *c.Lambda != 0 ||
		!c.Greedy || c.Bound != "mdp" || !c.Address.IsLoopback() {
		t.Errorf("%+v", c)
	}
	if c := testkit.Must(param.Decode[config](nil)); c != (config{}) {
		t.Errorf("no settings give %+v", c)
	}
}

func TestABadValueNamesItsFlag(t *testing.T) {
	for _, setting := range []string{
		"depth=0", "depth=11", "depth=1.5", "lambda=NaN", "lambda=-1", "budget=0", "greedy=maybe", "address=x",
	} {
		name, value, _ := strings.Cut(setting, "=")
		_, err := param.Decode[config](map[string]string{name: value})
		if err == nil || !strings.HasPrefix(err.Error(), "--"+name) {
			t.Errorf("%s gives %v", setting, err)
		}
	}
}

func TestABadDeclarationPanics(t *testing.T) {
	defer func() {
		if message, _ := recover().(string); !strings.Contains(message, "Depth") {
			t.Errorf("got %q", message)
		}
	}()
	param.Of[struct {
		Depth int `flag:"depth" range:"10"`
	}]()
}
