package room_test

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/reckon/reckon"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/world/room"
)

// echo returns what a value's JSON is written back as, or the error.
func echo[T any, P interface {
	*T
	json.Unmarshaler
}](text string) string {
	var value T
	if err := P(&value).UnmarshalJSON([]byte(text)); err != nil {
		return err.Error()
	}
	return string(testkit.Must(json.Marshal(value)))
}

func TestJSON(t *testing.T) {
	for _, c := range [][2]string{
		{echo[room.Action](`{"omega":-0.5, "v":5}`), `{"v":5,"omega":-0.5}`},
		{echo[room.Action](`{"v":5}`), `"omega" is missing`},
		{echo[room.Action](`{"v":NaN,"omega":0}`), `"v" must be a number`},
		{echo[room.Action](`null`), `expected an object`},
		{echo[room.Bump](`{"bump":true}`), `{"bump":true}`},
		{echo[room.Bump](`null`), `{"bump":null}`},
		{echo[room.Bump](`{}`), `"bump" is missing`},
		{echo[room.Range](`{"range":3.2}`), `{"range":3.2}`},
		{echo[room.Range](`{"range":Infinity}`), `{"range":null}`},
		{echo[room.Range](`{"range":"3"}`), `must be a number`},
		{echo[room.Range](`{"range":true}`), `must be a number`},
		{echo[room.Range](`{"NaN":NaN}`), `unknown key "NaN"`},
		{echo[room.Scan](`{"ranges":[1,NaN,Infinity,-Infinity,1e999,"inf",null,0]}`), `[1` + strings.Repeat(",null", 7) + `]`},
		{echo[room.Scan](`{"ranges":null}`), `{"ranges":null}`},
		{echo[room.Scan](`{"ranges":[1,-2]}`), `cannot be negative`},
		{echo[room.Scan](`{"ranges":[]}`), `has 0 readings`},
		{echo[room.Scan](fmt.Sprintf(`{"ranges":[%s1]}`, strings.Repeat("1,", 64))), `has 65 readings`},
	} {
		if got, want := c[0], c[1]; !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	f.Add(`{"ranges":[3.2,null,NaN,"inf",0]}`)
	f.Fuzz(func(t *testing.T, text string) {
		if once := echo[room.Scan](text); strings.HasPrefix(once, "{") && echo[room.Scan](once) != once {
			t.Errorf("%s reads back as %s", once, echo[room.Scan](once))
		}
	})
}

func TestNoReturnIsNoEvidence(t *testing.T) {
	rm, r := testkit.Must(read(box+eastGoal+"lidar: {beams: 4}")), new(reckon.NewRand(1))
	for _, none := range []room.Range{0, -1, room.Range(math.Inf(1)), room.Range(math.Inf(-1)), room.Range(math.NaN())} {
		s := rm.Initial(r)
		one := room.Lidar{Room: rm}.SenseLikelihood(s, none)
		several := room.Scanner{Room: rm}.SenseLikelihood(s, room.Scan{none, none, none, none})
		if one != 1 || several != 1 {
			t.Errorf("%v has the likelihoods %v and %v", none, one, several)
		}
	}
}
