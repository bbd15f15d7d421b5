package view

import (
	"encoding/json"

	"github.com/reckon/reckon/cli/internal/trace"
)

// The page has these types too, in page/types.js and page/messages.js.

// request is what a page sends.
type request struct {
	// ID comes back in the answers. In "steer" it is that of the episode to steer.
	ID int `json:"id"`
	// Op is "show" for an episode, "tree" for the search after its Past, "check" for the
	// file of an edited room, "place" for whether the robot fits where it is carried, or "steer".
	Op string `json:"op"`
	// Keep has the IDs of the jobs that go on. Any request but "steer" ends all others.
	Keep []int `json:"keep"`

	World   string `json:"world"`
	Planner string `json:"planner"`
	// Versus is the planner that is shown beside it, whose preparation is kept.
	Versus string `json:"versus"`
	Seed   string `json:"seed"` // as text, since a JavaScript number has only 53 bits
	Steps  int    `json:"steps"`
	// Episode counts from the start of a trace.
	Episode int `json:"episode"`
	// Edits, if set, replace those parts of a room.
	Edits *edits `json:"edits"`
	// Carry and Past are those of a [worlds.Watcher].
	Carry  map[int]trace.Pose `json:"carry"`
	Past   []json.RawMessage  `json:"past"`
	ByHand bool               `json:"byHand"`
	// Control is the index of the one to steer by.
	Control int `json:"control"`
}

// message is what a page is sent. It has one of the fields after ID.
type message struct {
	// ID is 0 for the Menu and Bounds, which answer no request.
	ID     int     `json:"id"`
	Menu   *menu   `json:"menu,omitempty"`
	Stage  *stage  `json:"stage,omitempty"`
	Folder *folder `json:"folder,omitempty"`
	// Preview stands in for the first frame while the planner prepares and thinks.
	Preview *trace.Frame   `json:"preview,omitempty"`
	Frame   *frame         `json:"frame,omitempty"`
	Tree    []trace.Branch `json:"tree,omitempty"`
	Bounds  *bounds        `json:"bounds,omitempty"`
	// RoomFile answers "check".
	RoomFile string `json:"roomFile,omitempty"`
	// An Error or Done ends the answers. Where has the points and lines of a room that are at fault.
	Error string          `json:"error,omitempty"`
	Where [][]trace.Point `json:"where,omitempty"`
	Done  bool            `json:"done,omitempty"`
}

// menu is the first message, with what can be chosen and what is.
type menu struct {
	Worlds   []string `json:"worlds"`
	World    string   `json:"world"`
	Planner  string   `json:"planner"`
	Seed     uint64   `json:"seed,string"`
	Steps    int      `json:"steps"`
	MaxSteps int      `json:"maxSteps"`
	// Digest tells the World, if it is a room, from an earlier version of its file.
	Digest string `json:"digest"`
}

// stage comes before an episode's frames.
type stage struct {
	Scene   trace.Scene `json:"scene"`
	Planner string      `json:"planner"`
	Title   string      `json:"title,omitempty"`

	// These are for a live episode. Solved is whether Bounds will come.
	Planners []string `json:"planners,omitempty"`
	Steps    int      `json:"steps,omitempty"`
	Solved   bool     `json:"solved,omitempty"`
	// Learned is whether the maze is a learned model's map.
	Learned bool `json:"learned,omitempty"`

	// These are for a room. Original is as it was opened.
	Controls []control `json:"controls,omitempty"`
	Original *edits    `json:"original,omitempty"`
	// Mapped is whether the walls are those of a ROS map, and so cannot be edited.
	Mapped bool `json:"mapped,omitempty"`

	// Following is whether the frames are a real robot's, and have no end.
	Following bool `json:"following,omitempty"`

	// These are for a trace.
	Episodes []trace.Episode `json:"episodes,omitempty"`
	Warning  string          `json:"warning,omitempty"`
}

type frame struct {
	*trace.Frame
	// Mapping is what has been learned of a maze by then.
	Mapping *mapUpdate `json:"mapping,omitempty"`
	// Searched is whether "tree" has an answer for this step.
	Searched bool `json:"searched,omitempty"`
}
