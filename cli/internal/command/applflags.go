package command

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// applFlags says what to use for each flag of APPL's programs that reckon lacks.
var applFlags = map[string]string{
	"fast":                     "leave it out: there is one reader",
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

// translateFlag adds advice to the error for one of APPL's flags.
func translateFlag(_ *cobra.Command, err error) error {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && applFlags[unknown.GetSpecifiedName()] != "" {
		return fmt.Errorf("%w, which is APPL's; %s", err, applFlags[unknown.GetSpecifiedName()])
	}
	return err
}
