package format_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/reckon/reckon/format/policy"
	"github.com/reckon/reckon/format/pomdp"
	"github.com/reckon/reckon/format/pomdpx"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/tabular"
)

func cassandra(states, rest string) string {
	return "discount: 0.9\nvalues: reward\nstates: " + states + "\nactions: 1\nobservations: 2\n" + rest
}

const still = "T: * identity\nO: * uniform\n"

// In each of these the agent starts in the second of two states, which pays -0.5.
func TestWordsAsOtherToolsWriteThem(t *testing.T) {
	for _, text := range []string{
		cassandra("2", "start: 0 1 "+still+"R:*:*:*:*-0.5"),
		cassandra("2", "start: 0 1 "+still+"R: 0 : 1 : 1 1.0-2.0"),
		cassandra("2", "start: 0 1 "+still+"R: 0 : 1 : 1 -2e+0+1"),
		cassandra("2", "start: 0 1 "+still+"R:0:1:1:1-1R:0:1:1:0 0"),
		"discount:0.9values:reward discount: 0.9 states:2actions:1observations:2start:0 1T:*identity O:*uniform R:*:1:*:*-.5",
		cassandra("OO XX", "start: XX "+still+"R: * : XX : * : * -0.5"),
		cassandra("Start Include", "start include: Include "+still+"R: * : Include : * : * -0.5"),
		cassandra("1 0", "start: 0.000000 1.000000 "+still+"R : 0 : 0 : 0 : *  -0.500000"),
		cassandra("1 2", "start: 2 "+still+"R: * : 2 : * : * -0.5"),
		cassandra("1 -1", "start: -1 "+still+"R: * : -1 : -1 : * -0.5"),
		cassandra("0-0 0-1", "start: 0-1 "+still+"R: * : 0-1 : * : * -0.5"),
		cassandra("(0,0) (0,1)", "start: (0,1) "+still+"R: * : (0,1) : * : * -0.5"),
		cassandra("_1_1_ 0,1", "start: 0,1 "+still+"R: * : 0,1 : * : * -0.5"),
		cassandra("tür\u00a0tör # caf\xe9", "start: tör "+still+"R: * : tör : * : * -0.5"),
		strings.Replace(cassandra("2", "start: 1 T: * identity O: * : * : 0 1 R: * : 1 : * : 0 -0.5"), "ns: 2", "ns: 0", 1),
	} {
		m, err := pomdp.Read("f", strings.NewReader(text))
		if err != nil {
			t.Errorf("%q: %v", text, err)
			continue
		}
		for _, m := range append(copies(t, m), m) {
			if states, _, _ := m.Sets(); states.Len != 2 || m.Start().At(1) != 1 || m.Reward(1, 0) != -0.5 {
				t.Errorf("%q: %d states, the start %v and the reward %v", text, states.Len, m.Start(), m.Reward(1, 0))
			}
		}
	}
}

func TestNamesThatCannotBeRead(t *testing.T) {
	for text, want := range map[string]string{
		cassandra("L R", still):                      `f:3: "R" is a reserved word`,
		cassandra("start hall", still):               `f:3: "start" is a reserved word`,
		cassandra("a\nb T c", still):                 `f:4: "T" is a reserved word`,
		cassandra("2 a b", still):                    "f:3: give the number of states or their names, not both",
		cassandra("a, b", still):                     `f:3: "a," cannot be a name`,
		cassandra("a,b", still):                      `f:3: "a,b" cannot be a name`,
		cassandra("(0, 0) (0, 1)", still):            `f:3: "(0," cannot be a name`,
		cassandra("t\xfcr t\xf6r", still):            "f:3: there are bytes here that are not UTF-8",
		cassandra("1 2", still+"R: * : 0 : * : * 1"): `f:8: unknown state "0"`,
		cassandra("2", "discount: 0.5\n"+still):      "f:6: discount was already given on line 1",
	} {
		if _, err := pomdp.Read("f", strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

const lamp = `<?xml version="1.0" encoding="ISO-8859-1"?>
<pomdpx><Description>A lamp</Description><Discount>0.5</Discount>
<Variable><StateVar vnamePrev="a" vnameCurr="b" fullyObs="false"><ValueEnum>off on</ValueEnum></StateVar>
<ActionVar vname="u"><ValueEnum>wait</ValueEnum></ActionVar><RewardVar vname="r"/></Variable>
<InitialStateBelief><CondProb><Var>a</Var><Parent>null</Parent><Parameter type="TBL">
<Entry><Instance>-</Instance><ProbTable>0.25 0.75</ProbTable></Entry></Parameter></CondProb></InitialStateBelief>
<StateTransitionFunction><CondProb><Var>b</Var><Parent>a</Parent><Parameter>
<Entry><Instance>- -</Instance><ProbTable>identity</ProbTable></Entry></Parameter></CondProb></StateTransitionFunction>
<RewardFunction><Func><Var>r</Var><Parent>u</Parent><Parameter>
<Entry><Instance>wait</Instance><ValueTable>3</ValueTable></Entry></Parameter></Func></RewardFunction></pomdpx>`

func readLamp(changes ...string) (*tabular.Model, error) {
	return pomdpx.Read("f", strings.NewReader(strings.NewReplacer(changes...).Replace(lamp)))
}

func TestXMLAsAPPLReadsIt(t *testing.T) {
	for _, c := range []struct {
		action  string
		changes []string
	}{
		{"wait", []string{"A lamp", "Search & rescue, a < b, <b>bold</b><br> &nbsp; \x0c \xe9", "ISO-8859-1", "UTF-8"}},
		{"wait", []string{"<Discount>", "<Description/><Author>me</Author><!-- ---- <a> --- --><Discount>"}},
		{"wait", []string{`"TBL"`, "TBL", "<pomdpx>", `<!DOCTYPE pomdpx><pomdpx id = "<R&D's>">`, `"1.0"`, `'1.1'`}},
		{"wait", []string{"0.25 0.75", "0.25, <!-- dim --> <![CDATA[0.75]]>", "</Entry>", "</Entry >;", "\n", "\r"}},
		{"wait", []string{`"false"`, `"False"`}},
		{"hören", []string{"wait", "h\xf6ren"}},
		{"hören", []string{"wait", "hören"}},
		{"hören", []string{"wait", "h&#246;ren"}},
		{"жди", []string{"wait", "\xe6\xe4\xe8", "ISO-8859-1", "windows-1251"}},
		{"R&D", []string{">wait</V", ">R&amp;D</V", ">wait</I", ">R&D</I"}},
	} {
		m, err := readLamp(c.changes...)
		if err != nil {
			t.Errorf("%q: %v", c.changes, err)
			continue
		}
		_, actions, _ := m.Sets()
		if _, hidden := m.Visible(); hidden != 2 || actions.Name(0) != c.action || m.Start().At(1) != 0.75 || m.Reward(1, 0) != 3 {
			t.Errorf("%q: the action is %q, and the start %v", c.changes, actions.Name(0), m.Start())
		}
	}
}

func TestXMLWithNoOneMeaning(t *testing.T) {
	for want, changes := range map[string][]string{
		`f:3: APPL reads fullyObs="True" as false`:        {`"false"`, `"True"`},
		`f:3: APPL reads fullyObs="1" as false`:           {`"false"`, `"1"`, "\n", "\r\n"},
		`f:3: APPL reads fullyobs="true" as false`:        {`fullyObs="false"`, `fullyobs="true"`, "\n", "\r"},
		"f:4: there are bytes here that are not UTF-8":    {"wait", "h\xf6ren", "ISO-8859-1", "UTF-8"},
		`f:5: unknown element "InitialBelief"`:            {"InitialStateBelief", "InitialBelief"},
		`f:10: unknown value of u "0"`:                    {">wait</V", ">1 2</V", ">wait</I", ">0</I"},
		"f:5: <Var> was already given":                    {"<Var>a</Var>", "<Var>b</Var><Var>a</Var>"},
		"f:6: expected an XML element":                    {"0.75</ProbTable>", "</ProbTable>0.75"},
		"f:2: this is not well-formed XML: </Gamma>":      {"</Discount>", "</Gamma>"},
		"f:2: this is not well-formed XML: <!-- is never": {"<Discount>", "<!--"},
		"f:10: this is not well-formed XML: the file end": {"</pomdpx>", ""},
	} {
		if _, err := readLamp(changes...); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// APPL writes the path of the model as it is.
func TestAPolicyWithAnyPathOpens(t *testing.T) {
	const text = `<?xml version="1.0" encoding="ISO-8859-1"?>
<Policy version="0.1" type="value" model="PATH"><AlphaVector vectorLength="2" numObsValue="1" numVectors="1">
<Vector action="1" obsValue="0">-81.5 28.25 </Vector></AlphaVector> </Policy>`
	for _, path := range []string{"R&D/t.pomdpx", "<new>/t.pomdp", "j\xf6rg's/t.pomdp"} {
		p, err := policy.ReadAPPL("f", strings.NewReader(strings.Replace(text, "PATH", path, 1)))
		if err != nil || !slices.Equal(p.Vectors()[0].Values, []float64{-81.5, 28.25}) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestWrittenNamesCanBeToldApart(t *testing.T) {
	for names, want := range map[string]string{
		"назад вперёд": "nazad vpered",
		"左 右":          "U5DE6 U53F3",
		"tür tur":      "tU00FCr tur",
		"a.b a_b":      "aU002Eb a_b",
		"< >":          "U003C U003E",
		"(0,0) (0,1)":  "s_0_0_ s_0_1_",
		"1 s1":         "s1_0 s1",
	} {
		var file bytes.Buffer
		testkit.Must(0, pomdp.Write(&file, testkit.Must(pomdp.Read("f", strings.NewReader(cassandra(names+" z z2", still))))))
		if !strings.Contains(file.String(), "states: "+want+" z z2\n") {
			t.Errorf("%s: want %s in\n%.80s", names, want, &file)
		}
	}
}

func TestEveryPrefixOfAFileIsReadOrRefused(t *testing.T) {
	for suffix, text := range map[string]string{".pomdpx": lamp, ".pomdp": string(testkit.Must(os.ReadFile("testdata/dialects.pomdp")))} {
		for n := range len(text) {
			_, err := formats[suffix].read("f", strings.NewReader(text[:n]))
			if !refused(t, err) && suffix == ".pomdpx" {
				t.Errorf("the first %d bytes pass for a model", n)
			}
		}
	}
}
