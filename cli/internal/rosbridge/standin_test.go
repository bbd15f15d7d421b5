package rosbridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/reckon/reckon/cli/internal/live"
	"github.com/reckon/reckon/cli/internal/live/livetest"
	"github.com/reckon/reckon/internal/ros"
	"github.com/reckon/reckon/internal/testkit"
	"github.com/reckon/reckon/robot"
)

// definitions has the type of each field of each of ROS 2's messages.
var definitions = sync.OnceValue(func() map[string]map[string]string {
	all := map[string]map[string]string{}
	for line := range strings.Lines(string(testkit.Must(os.ReadFile("testdata/ros2-fields.txt")))) {
		words := strings.Fields(line)
		all[words[0]] = map[string]string{}
		for _, field := range words[1:] {
			name, kind, _ := strings.Cut(field, ":")
			all[words[0]][name] = kind
		}
	}
	return all
})

// conforms checks decoded JSON against a type. Unless it must be whole, fields may be left out.
func conforms(value any, kind string, whole bool) error {
	if item, size, ok := strings.Cut(strings.TrimSuffix(kind, "]"), "["); ok {
		items, ok := value.([]any)
		if !ok || size != "" && size != strconv.Itoa(len(items)) {
			return fmt.Errorf("%v is no %s", value, kind)
		}
		var errs []error
		for _, v := range items {
			errs = append(errs, conforms(v, item, whole))
		}
		return errors.Join(errs...)
	}
	ok := false
	switch v := value.(type) {
	case map[string]any:
		fields := definitions()[kind]
		ok = fields != nil && (!whole || len(v) == len(fields))
		for name, field := range v {
			if err := conforms(field, fields[name], whole); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	case float64:
		integer := v == math.Round(v) && (strings.HasPrefix(kind, "int") || strings.HasPrefix(kind, "uint") && v >= 0)
		ok = integer || strings.HasPrefix(kind, "float")
	case string:
		ok = kind == "string"
	case bool:
		ok = kind == "bool"
	}
	if !ok {
		return fmt.Errorf("%v is no %q", value, kind)
	}
	return nil
}

// standIn is a rosbridge server in memory. It holds all that crosses it to ROS 2's definitions.
type standIn struct {
	t testing.TB
	// ros1 turns that off. listing is rosapi's, or nil if that is silent.
	ros1    bool
	listing map[string]string
	pipes   chan net.Conn
	// published, if set, is told the topic of each of the client's messages.
	published func(topic string)

	mu   sync.Mutex
	conn *websocket.Conn
	// down refuses connections, and connections counts the others.
	down        bool
	connections int
	// subscribed and advertised have the topics' types. subscriptions counts them.
	subscribed, advertised map[string]string
	subscriptions          map[string]int
	// latched is sent to each subscriber, and last is the client's last message on each topic.
	latched map[string]any
	last    map[string]json.RawMessage
}

func newStandIn(t testing.TB, listing map[string]string) *standIn {
	s := &standIn{t: t, listing: listing, pipes: make(chan net.Conn)}
	s.subscriptions, s.latched, s.last = map[string]int{}, map[string]any{}, map[string]json.RawMessage{}
	server := &http.Server{Handler: s}
	go func() { _ = server.Serve(s) }()
	t.Cleanup(func() { _ = server.Close() })
	return s
}

func (s *standIn) Accept() (net.Conn, error) {
	if conn, ok := <-s.pipes; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (s *standIn) Close() error   { close(s.pipes); return nil }
func (s *standIn) Addr() net.Addr { return &net.TCPAddr{} }

func (s *standIn) with(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
}

// start runs a bridge to the server.
func (s *standIn) start(c Config, loop live.Config) *livetest.Run {
	c.URL = "127.0.0.1"
	c.WantMap, c.LocaliseOnly = loop.Spec == nil, loop.LocaliseOnly
	b := testkit.Must(New(c))
	b.client.Transport = &http.Transport{DialContext: func(context.Context, string, string) (_ net.Conn, err error) {
		s.with(func() {
			if s.down {
				err = errors.New("connection refused")
			}
		})
		if err != nil {
			return nil, err
		}
		near, far := net.Pipe()
		s.pipes <- far
		return near, nil
	}}
	return livetest.Start(s.t, b, loop)
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	conn := testkit.Must(websocket.Accept(w, r, nil))
	defer func() { _ = conn.CloseNow() }()
	s.with(func() {
		s.conn = conn
		s.connections++
		s.subscribed, s.advertised = map[string]string{}, map[string]string{}
	})
	for {
		_, data, err := conn.Read(context.Background())
		if err != nil {
			return
		}
		s.with(func() { s.handle(data) })
	}
}

func (s *standIn) handle(data []byte) {
	var r struct {
		Op, ID, Topic, Type string
		Msg                 json.RawMessage
	}
	var message any
	if err := json.Unmarshal(data, &r); err != nil {
		s.t.Errorf("%s: %v", data, err)
	}
	if r.Type != "" && definitions()[r.Type] == nil {
		s.t.Errorf("there is no type %s", r.Type)
	}
	// A pipe holds nothing, so answers are sent aside.
	switch r.Op {
	case "subscribe":
		s.subscribed[r.Topic] = r.Type
		s.subscriptions[r.Topic]++
		if m := s.latched[r.Topic]; m != nil {
			go s.publish(r.Topic, m)
		}
	case "unsubscribe":
		delete(s.subscribed, r.Topic)
	case "unadvertise":
		delete(s.advertised, r.Topic)
	case "advertise":
		s.advertised[r.Topic] = r.Type
	case "publish":
		s.last[r.Topic] = r.Msg
		if s.published != nil {
			s.published(r.Topic)
		}
		if err := errors.Join(json.Unmarshal(r.Msg, &message), conforms(message, s.advertised[r.Topic], true)); err != nil && !s.ros1 {
			s.t.Errorf("on %s: %v", r.Topic, err)
		}
	case "call_service":
		values := map[string][]string{}
		for topic, kind := range s.listing {
			values["topics"] = append(values["topics"], topic)
			values["types"] = append(values["types"], kind)
		}
		if s.listing != nil {
			go s.send(testkit.Must(json.Marshal(object{"op": "service_response", "id": r.ID, "values": values, "result": true})))
		}
	default:
		s.t.Errorf("unknown op in %s", data)
	}
}

type object = map[string]any

func (s *standIn) send(data []byte) {
	var conn *websocket.Conn
	s.with(func() { conn = s.conn })
	if conn != nil {
		_ = conn.Write(context.Background(), websocket.MessageText, data)
	}
}

// publish sends a message, if the client has subscribed to it.
func (s *standIn) publish(topic string, message any) {
	var kind string
	s.with(func() { kind = s.subscribed[topic] })
	if kind == "" {
		return
	}
	data := testkit.Must(json.Marshal(object{"op": "publish", "topic": topic, "msg": message}))
	var sent struct{ Msg any }
	if err := errors.Join(json.Unmarshal(data, &sent), conforms(sent.Msg, kind, false)); err != nil {
		s.t.Errorf("the test's message on %s: %v", topic, err)
	}
	s.send(data)
}

// read decodes the client's last message on a topic, and reports whether there is one.
func (s *standIn) read(topic string, to any) (ok bool) {
	s.with(func() { ok = json.Unmarshal(s.last[topic], to) == nil })
	return ok
}

func (s *standIn) twist(topic string) ros.Twist {
	var either struct {
		ros.Twist
		Stamped *ros.Twist `json:"twist"`
	}
	if s.read(topic, &either); either.Stamped != nil {
		return *either.Stamped
	}
	return either.Twist
}

// state is a simulated ROS 2 robot, and its faults.
type state struct {
	livetest.Body
	// odometry is published with the clock skew ahead of the true one, and all comes lag late.
	odometry  robot.Pose
	skew, lag time.Duration
	scanAge   time.Duration
	lifted    bool
	// muted topics are not published.
	muted map[string]bool
}

// base publishes a robot at 10 Hz. It follows its last command for good, so any stop is the client's.
type base struct {
	*standIn
	prefix string
	state
}

// The lidar is ahead of the centre, and faces backwards.
var lidarMount = robot.Pose{X: 0.1, Theta: math.Pi}

func link(parent, child string, stamp int64, pose robot.Pose) ros.TFMessage {
	return ros.TFMessage{Transforms: []ros.TransformStamped{
		{Header: header(stamp, parent), ChildFrameID: child, Transform: fromPlanar(pose)},
	}}
}

func (s *standIn) simulate(prefix string, body livetest.Body, muted ...string) *base {
	b := &base{s, prefix, state{Body: body, odometry: robot.Pose{X: 7, Y: -2, Theta: 2}, muted: map[string]bool{}}}
	b.skew = 20 * 365 * 24 * time.Hour // to a wall clock's date, which is not this machine's
	for _, topic := range muted {
		b.muted[topic] = true
	}
	s.latched[prefix+"/tf_static"] = link("base_link", "laser", 0, lidarMount)
	go func() {
		for tick := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-s.t.Context().Done():
				return
			case <-tick:
				b.step()
			}
		}
	}()
	return b
}

func (b *base) step() {
	command := b.twist(b.prefix + "/cmd_vel")
	var messages []func()
	b.with(func() {
		add := func(topic string, m any) {
			if !b.muted[topic] {
				messages = append(messages, func() { b.publish(b.prefix+topic, m) })
			}
		}
		half := robot.Pose{Theta: command.Angular.Z * 0.05}
		metres := b.Move(command.Linear.X, command.Angular.Z, 0.1)
		b.odometry = b.odometry.Compose(half).Compose(robot.Pose{X: 1.01 * metres}).Compose(half)
		stamp := time.Now().Add(b.skew - b.lag).UnixNano()
		add("/tf", link("odom", "base_link", stamp, b.odometry))
		add("/odom", ros.Odometry{
			Header: header(stamp, "odom"), ChildFrameID: "base_link", Pose: ros.PoseWithCovariance{Pose: spatial(b.odometry)},
		})

		found := []object{{"type": 0}} // its backup limit, which is no matter
		for kind, on := range map[int]bool{1: b.Bump, 2: b.Cliff(), 4: b.lifted} {
			if on {
				found = append(found, object{"type": kind})
			}
		}
		add("/hazard_detection", object{"detections": found})
		add("/dock_status", object{"dock_visible": true, "is_docked": b.In(livetest.Dock)})
		add("/bumper", object{"is_left_pressed": false, "is_right_pressed": b.Bump, "is_light_left": true})
		add("/cliff", object{"is_cliff_front_left": b.Cliff()})
		if b.lifted {
			add("/wheeldrop", object{})
		}
		const beams = 90
		add("/scan", object{
			"header": header(stamp-int64(b.scanAge), "laser"), "angle_min": -math.Pi, "angle_increment": 2 * math.Pi / beams,
			"range_min": 0.05, "range_max": 8, "ranges": b.Ahead(lidarMount.X).Ranges(0, beams),
		})
	})
	for _, publish := range messages {
		publish()
	}
}

func (b *base) body() (body livetest.Body) {
	b.with(func() { body = b.Body })
	return body
}

func (b *base) moving() bool  { return b.twist(b.prefix+"/cmd_vel") != ros.Twist{} }
func (b *base) stopped() bool { return !b.moving() }

// error returns how far the last /amcl_pose is from the truth.
func (b *base) error() float64 {
	var m ros.PoseWithCovarianceStamped
	if !b.read(b.prefix+"/amcl_pose", &m) {
		return math.Inf(1)
	}
	return math.Hypot(m.Pose.Pose.Position.X-b.body().X, m.Pose.Pose.Position.Y-b.body().Y)
}

func (b *base) localised() bool { return b.error() < 0.1 }
