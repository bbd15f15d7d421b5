package command

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// applFlags says what to use for each flag of APPL's programs that reckon lacks.
var applFlags = map[string]string{
	"fast":                     "leave it out: there is one reader",
	"f":                        "leave it out: there is one reader",
	"policy-graph":             "use reckon solve -o FILE.dot",
	"randomization":            "leave it out: trials are always drawn at random",
	"trial-improvement-factor": "leave it out: it is fixed at 0.5",
	"mdp":                      "use reckon solve --solver qmdp",
	"qmdp":                     "use reckon solve --solver qmdp",
	"fib":                      "use reckon solve --solver fib",
	"policy-file":              "use reckon run MODEL --policy FILE --steps SIMLEN --episodes SIMNUM",
	"simLen":                   "use reckon run --steps",
	"simNum":                   "use reckon run --episodes",
	"srand":                    "use --seed",
	"lookahead":                "for yes, add --planner forward --depth 1; for no, leave it out",
	"output-file":              "use reckon run --trace FILE",
}

// adviseOnFlag adds advice to the error for an unknown flag.
func adviseOnFlag(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	name, letters := unknown.GetSpecifiedName(), unknown.GetSpecifiedShortnames()
	if long, _, _ := strings.Cut(letters, "="); cmd.Flags().Lookup(long) != nil {
		return fmt.Errorf("-%s needs two dashes: --%[1]s", long)
	}
	if advice := applFlags[name]; advice != "" && len(letters) <= 1 && (cmd.Name() == "solve" || cmd.Name() == "run") {
		return fmt.Errorf("%w, which is APPL's; %s", err, advice)
	}
	return err
}
