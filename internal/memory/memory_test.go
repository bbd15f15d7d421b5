package memory_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/reckon/reckon/internal/memory"
)

func TestWhatIsHeldCountsAgainstTheLimit(t *testing.T) {
	if err := memory.Check("a petabyte", 1<<50); !errors.Is(err, memory.ErrFull) && runtime.GOOS == "linux" {
		t.Errorf("with only the system's limits: %v", err)
	}
	memory.SetLimit(200*memory.MB, "--memory")
	if err := memory.Check("it", 100*memory.MB); err != nil {
		t.Error(err)
	}
	first := make([]byte, 100*memory.MB)
	if err := memory.Check("it", 100*memory.MB); err == nil || !strings.Contains(err.Error(), "under --memory 200") {
		t.Errorf("with half of the limit held: %v", err)
	}
	ctx, stop := memory.Watch(t.Context())
	defer stop()
	second := make([]byte, 70*memory.MB)
	<-ctx.Done()
	if cause := context.Cause(ctx); !errors.Is(cause, memory.ErrFull) {
		t.Errorf("the context ended with %v", cause)
	}
	runtime.KeepAlive(first)
	runtime.KeepAlive(second)
}
