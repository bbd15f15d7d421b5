package rosbridge

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/reckon/reckon/internal/jsonobject"
)

// survey is what a session knows of the robot's topics.
type survey struct {
	// listing has the type of each topic that rosapi last listed.
	listing map[string]string
	// answers says that the server answers calls, if only to say that there is no rosapi.
	answers bool
	// baseSeenAt is when the first odometry came. By then the base has its topics.
	baseSeenAt time.Time
	// settled says that the survey after that is over, and the robot may be driven.
	settled       bool
	retryAt       time.Time
	retryInterval time.Duration
}

// The IDs of calls. The answer to one that is settling settles the session.
const listing, settling = "list", "settle"

func (s *session) askForTopics(id string) {
	s.send(request{Op: "call_service", ID: id, Service: "/rosapi/topics"})
}

// meetBase is called with each reading of odometry.
func (s *session) meetBase() {
	if s.baseSeenAt.IsZero() {
		s.baseSeenAt = s.now
		s.link.Hold("it is asking for the robot's topics")
		s.askForTopics(settling)
	}
}

// takeListing takes rosapi's answer, or the server's word that there is no rosapi.
func (s *session) takeListing(response jsonobject.Object) {
	s.answers = true
	var values struct{ Topics, Types []string }
	if response.Get("values", "a listing", &values) == nil && len(values.Topics) == len(values.Types) {
		s.listing = map[string]string{}
		for i, topic := range values.Topics {
			s.listing[topic] = strings.Replace(values.Types[i], "/msg/", "/", 1)
		}
	}
	if s.commandType == twistType && s.listing[s.names[commandTopic]] == twistStampedType {
		// The answer has come too late, and Twist was a wrong guess.
		s.sendOn(commandTopic, request{Op: "unadvertise"})
		s.commandType = twistStampedType
		s.advertiseCommands()
	}
	if string(response["id"]) == `"`+settling+`"` {
		s.settle()
	}
}

// settle chooses the type of the commands, and lets the robot go.
func (s *session) settle() {
	if s.settled {
		return
	}
	s.settled = true
	if s.commandType == "" {
		s.commandType = twistType
		if s.listing[s.names[commandTopic]] == twistStampedType {
			s.commandType = twistStampedType
		}
		if topic := s.names[commandTopic]; topic != "" && len(s.listing) > 0 && s.listing[topic] == "" {
			s.link.Notef("nothing listens on %s%s", topic, s.hint(commandTopic, twistType, twistStampedType))
		}
		s.advertiseCommands()
	}
	if s.retryInterval > firstRetry {
		s.resubscribe() // the base has started late, and so has its bumper
	}
	s.retryAt = time.Now().Add(firstRetry)
	s.link.Hold("")
}

func (s *session) doChores() {
	// A server can take seconds over the subscriptions, and commands would wait behind them.
	wait := answerTime
	if s.answers {
		wait = patience
	}
	if !s.baseSeenAt.IsZero() && time.Since(s.baseSeenAt) >= wait {
		s.settle()
	}
	// The server takes requests in turn, so these would hold up a command.
	busy := !s.baseSeenAt.IsZero() && !s.settled
	if time.Now().Before(s.retryAt) || s.moving || busy {
		return
	}
	if s.retryInterval > firstRetry {
		s.noteSilence()
	}
	s.resubscribe()
	s.askForTopics(listing)
	s.retryAt = time.Now().Add(s.retryInterval)
	s.retryInterval = min(2*s.retryInterval, lastRetry)
}

// resubscribe subscribes afresh to the topics that should have spoken. ROS 2's server
// suits its QoS to the publishers that there are at that moment, and would never hear
// one that came later and is best-effort, as most sensors are.
func (s *session) resubscribe() {
	for _, in := range inputs {
		listed := s.listing[s.names[in.name]] == in.kind
		if !s.heard[in.name] && (in.presence == standard || in.presence == optional && listed) {
			s.sendOn(in.name, request{Op: "unsubscribe"})
			s.subscribe(in)
		}
	}
}

// noteSilence names the topics that the robot cannot do without.
func (s *session) noteSilence() {
	needed := map[string]bool{
		mapTopic:      true,
		odometryTopic: s.baseSeenAt.IsZero(),
		scanTopic:     !s.heard["hazard_detection"] && !s.heard["bumper"],
	}
	for _, in := range inputs {
		if topic := s.names[in.name]; needed[in.name] && topic != "" && !s.heard[in.name] {
			s.link.Notef("nothing has come on "+topic+"%s", s.hint(in.name, in.kind))
		}
	}
}

// hint names the robot's other topics of some types.
func (s *session) hint(name string, kinds ...string) string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(s.listing)), func(topic string) bool {
		return topic == s.names[name] || !slices.Contains(kinds, s.listing[topic]) || !validTopic.MatchString(topic)
	})
	const mostNamed = 5
	choices := strings.Join(others[:min(len(others), mostNamed)], " or ")
	return "; if the robot names it otherwise, give --remap " + name + "=" + cmp.Or(choices, "TOPIC")
}
