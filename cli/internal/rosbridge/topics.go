package rosbridge

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/reckon/reckon/internal/suggest"
)

// The topics' usual names, less the first slash.
const (
	scanTopic     = "scan"
	odometryTopic = "odom"
	tfTopic       = "tf"
	mapTopic      = "map"
	commandTopic  = "cmd_vel"
	poseTopic     = "amcl_pose"
	beliefTopic   = "particlecloud"
	statusTopic   = "reckon/status"
)

// Types are named as in ROS 1, since ROS 2's rosbridge takes those names too.
const (
	tfType           = "tf2_msgs/TFMessage"
	poseType         = "geometry_msgs/PoseWithCovarianceStamped"
	goalType         = "geometry_msgs/PoseStamped"
	twistType        = "geometry_msgs/Twist"
	twistStampedType = "geometry_msgs/TwistStamped"
)

// presence says what to make of a topic's silence.
type presence int

const (
	// standard topics should speak, and optional ones should if the robot lists them.
	standard presence = iota
	optional
	// events are silent until something happens.
	events
	// orders are the user's events, which must not be carried out twice.
	orders
)

// input is a topic that is subscribed to.
type input struct {
	name, kind string
	presence   presence
	take       func(*session, []byte) error
}

var inputs = []input{
	{"tf_static", tfType, standard, decoded((*session).takeStaticTransforms)},
	{tfTopic, tfType, standard, decoded((*session).takeTransforms)},
	{odometryTopic, "nav_msgs/Odometry", standard, (*session).takeOdometry},
	{scanTopic, "sensor_msgs/LaserScan", standard, decoded((*session).takeScan)},
	{mapTopic, "nav_msgs/OccupancyGrid", standard, decoded((*session).takeMap)},
	{"initialpose", poseType, orders, (*session).takeStart},
	{"goal_pose", goalType, orders, (*session).takeGoal},
	{"move_base_simple/goal", goalType, orders, (*session).takeGoal}, // where ROS 1's RViz sends it

	{"hazard_detection", "irobot_create_msgs/HazardDetectionVector", optional, decoded((*session).takeHazards)},
	{"dock_status", "irobot_create_msgs/DockStatus", optional, decoded((*session).takeDock)},
	{"bumper", "create_msgs/Bumper", optional, decoded((*session).takeBumper)},
	{"cliff", "create_msgs/Cliff", optional, decoded((*session).takeCliff)},
	{"wheeldrop", "std_msgs/Empty", events, decoded((*session).takeWheelDrop)},
}

// output is a topic that is advertised.
type output struct{ name, kind string }

// outputs lacks commandTopic, whose type is the base's to choose.
var outputs = []output{
	{tfTopic, tfType},
	{poseTopic, poseType},
	{beliefTopic, "geometry_msgs/PoseArray"},
	{statusTopic, "std_msgs/String"},
}

var validTopic = regexp.MustCompile(`^(/[A-Za-z_]\w*)+$`)

// nameTopics returns the robot's name for each topic, which is empty for one that is
// turned off. A remap is USUAL=NEW, or USUAL:=NEW as ROS has it.
func nameTopics(namespace string, remaps []string) (map[string]string, error) {
	usual := []string{commandTopic}
	for _, in := range inputs {
		usual = append(usual, in.name)
	}
	for _, out := range outputs {
		usual = append(usual, out.name)
	}
	slices.Sort(usual)
	usual = slices.Compact(usual)

	names := map[string]string{}
	for _, name := range usual {
		names[name] = path.Join("/", namespace, name)
	}
	if !validTopic.MatchString(names[scanTopic]) {
		return nil, fmt.Errorf("--namespace %q is no name in ROS", namespace)
	}
	for _, remap := range remaps {
		from, to, ok := strings.Cut(remap, "=")
		from = strings.Trim(from, "/: ")
		to = strings.TrimSpace(to)
		if to != "" && to[0] != '/' {
			to = path.Join("/", namespace, to)
		}
		switch {
		case !ok:
			return nil, fmt.Errorf("--remap %q must be like scan=/base_scan", remap)
		case !slices.Contains(usual, from):
			return nil, fmt.Errorf("--remap: %w", suggest.Unknown("topic", from, usual))
		case to != "" && !validTopic.MatchString(to):
			return nil, fmt.Errorf("--remap: %q is no topic's name in ROS", to)
		case to == "" && from == commandTopic:
			return nil, fmt.Errorf("--remap cannot turn %s off; use --localise-only", commandTopic)
		}
		names[from] = to
	}
	return names, nil
}
