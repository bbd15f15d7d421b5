package view

import "github.com/reckon/reckon/cli/internal/trace"

// The page has these types too, in page/types.js.

// request is what a page sends. Any but "steer" ends the job of the one before.
type request struct {
	// ID comes back in the answers, so that the page can drop those it has outrun.
	ID int    `json:"id"`
	Op string `json:"op"` // "show", "check" or "steer"

	World   string `json:"world"`
	Planner string `json:"planner"`
	Seed    string `json:"seed"` // as text, since a JavaScript number has only 53 bits
	Steps   int    `json:"steps"`
	// Episode counts from the start of a trace.
	Episode int `json:"episode"`
	// Plan replaces a room's floor plan, and Start the robot's first pose.
	Plan   *trace.Plan `json:"plan"`
	Start  *trace.Pose `json:"start"`
	ByHand bool        `json:"byHand"`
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
	Preview *trace.Frame `json:"preview,omitempty"`
	Frame   *frame       `json:"frame,omitempty"`
	// Rival is the planner's own robot, while the user drives another.
	Rival  *trace.Frame `json:"rival,omitempty"`
	Bounds *bounds      `json:"bounds,omitempty"`
	// RoomFile answers "check".
	RoomFile string `json:"roomFile,omitempty"`
	Error    string `json:"error,omitempty"`
	Done     bool   `json:"done,omitempty"`
}

// menu is the first message, with what can be chosen and what is.
type menu struct {
	Worlds   []string `json:"worlds"`
	World    string   `json:"world"`
	Planner  string   `json:"planner"`
	Seed     uint64   `json:"seed,string"`
	Steps    int      `json:"steps"`
	MaxSteps int      `json:"maxSteps"`
}

// stage comes before an episode's frames.
type stage struct {
	Scene   trace.Scene `json:"scene"`
	Planner string      `json:"planner"`

	// These are for a live episode, and the last two for a room.
	Planners []string  `json:"planners,omitempty"`
	Steps    int       `json:"steps,omitempty"`
	Controls []control `json:"controls,omitempty"`
	// Mapped is whether the walls are those of a ROS map, and so cannot be edited.
	Mapped bool `json:"mapped,omitempty"`

	// These are for a trace.
	Title    string          `json:"title,omitempty"`
	Episodes []trace.Episode `json:"episodes,omitempty"`
	Warning  string          `json:"warning,omitempty"`
}

// frame has, in a maze, what has been learned by then.
type frame struct {
	*trace.Frame
	Lesson *lesson `json:"lesson,omitempty"`
}
