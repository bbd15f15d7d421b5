// Package rosbridge joins the control loop to a robot that runs ROS 1 or 2, through
// the WebSocket server of RobotWebTools' rosbridge_suite. It speaks on the topics of
// AMCL and of a navigator. docs/connecting.md lists them.
//
// That server tells a client of no error, and only logs it. So all that can be known
// here of a wrong topic is its silence, and what rosapi lists.
package rosbridge

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/reckon/reckon/cli/internal/live"
	"github.com/reckon/reckon/internal/ros"
)

// maxMessage holds a map of 30 million cells.
const maxMessage = 128 << 20

const (
	// A server that has never answered is given up after patience. One that has is dialled for good.
	patience       = 10 * time.Second
	redialInterval = 500 * time.Millisecond
	dialTimeout    = 3 * time.Second
	writeTimeout   = 2 * time.Second
	// With no fresh odometry for deadLink, the connection is made anew, which drops any backlog.
	deadLink = 5 * time.Second
	// Silent topics are subscribed to again, at intervals that double from firstRetry to lastRetry.
	firstRetry, lastRetry = 2 * time.Second, 16 * time.Second
	// answerTime is how long rosapi, and latched messages, are waited for.
	answerTime = time.Second
	// choreInterval is how often those times are checked.
	choreInterval = 100 * time.Millisecond
	// The server drops what it has not yet published when a client leaves, so the last stop is sent several times.
	lastStops, stopInterval = 3, 50 * time.Millisecond
)

// Config says where a robot is, and how its topics differ from the usual.
type Config struct {
	// URL may lack its scheme, and then its port.
	URL       string
	Namespace string
	Remaps    []string
	// Stamped has commands sent as TwistStamped, whatever rosapi says.
	Stamped bool
	// WantMap has the map taken from the robot. LocaliseOnly leaves its motors alone.
	WantMap, LocaliseOnly bool
}

// Bridge is a [live.Base]. It holds what outlasts a connection.
type Bridge struct {
	url    *url.URL
	client *http.Client
	// names has the robot's name for each topic that is in use, by its usual name.
	names map[string]string
	link  *live.Link

	// commandType is empty until it is known.
	commandType string
	// ros1 says that times are written as secs and nsecs.
	ros1                 bool
	mapFrame, lidarFrame string
	tree                 ros.Tree
	wheels               wheels
	// firstScanAt is when the first scan came, and scanStamp is the last one's.
	firstScanAt time.Time
	scanStamp   int64
	// lastOrders has the last message on each topic of orders.
	lastOrders map[string]string
}

// New checks a Config. It does not connect.
func New(c Config) (*Bridge, error) {
	b := &Bridge{mapFrame: "map", lastOrders: map[string]string{}}
	// A robot is on the local network, so this client heeds no proxy.
	b.client = &http.Client{Transport: &http.Transport{}}
	var err error
	if b.url, err = parseURL(c.URL); err != nil {
		return nil, err
	}
	if b.names, err = nameTopics(c.Namespace, c.Remaps); err != nil {
		return nil, err
	}
	if c.WantMap && b.names[mapTopic] == "" {
		return nil, fmt.Errorf("with the topic %s turned off, name a map or a room file", mapTopic)
	}
	if !c.WantMap {
		delete(b.names, mapTopic)
	}
	if c.LocaliseOnly {
		delete(b.names, commandTopic)
	}
	if c.Stamped {
		b.commandType = twistStampedType
	}
	return b, nil
}

func parseURL(text string) (*url.URL, error) {
	bare := !strings.Contains(text, "://")
	if bare {
		text = "ws://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "ws" && u.Scheme != "wss" || u.Hostname() == "" {
		return nil, errors.New("--ros takes the address of a rosbridge server, such as ws://localhost:9090")
	}
	if bare && u.Port() == "" {
		u.Host = net.JoinHostPort(u.Hostname(), "9090")
	}
	return u, nil
}

const notConnected = "it is not connected"

// Run connects, and does so again whenever the connection is lost.
func (b *Bridge) Run(ctx context.Context, link *live.Link) error {
	b.link = link
	begun := time.Now()
	reached := false
	link.Hold(notConnected)
	for {
		conn, err := b.dial(ctx)
		if err == nil {
			reached = true
			err = b.serve(ctx, conn)
		}
		switch {
		case ctx.Err() != nil: // Ctrl-C, which is no fault
		case reached:
			link.Notef("lost %s (%v); connecting again", b.url.Host, err)
		case time.Since(begun) < patience:
			link.Notef("waiting for rosbridge at %s", b.url.Host)
		default:
			return fmt.Errorf("no rosbridge answers at %s (%w); start it on the robot with: "+
				"ros2 launch rosbridge_server rosbridge_websocket_launch.xml", b.url.Host, err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(redialInterval):
		}
	}
}

func (b *Bridge) dial(ctx context.Context) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, b.url.String(), &websocket.DialOptions{HTTPClient: b.client})
	if cause, ok := errors.AsType[*url.Error](err); ok {
		return nil, cause.Err // without the URL, which may hold a token
	}
	return conn, err
}
