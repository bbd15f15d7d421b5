package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// client is the robot's end of the line protocol.
type client struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

type reply struct {
	Error   string
	Action  struct{ V, Omega float64 }
	Arrived bool
	Waiting string

	X, Y, Theta, P float64
}

func start(program, roomFile string) (*client, error) {
	c := &client{process: exec.Command(program, "drive", roomFile, "--threads", "1")}
	c.process.Stderr = os.Stderr
	var err error
	if c.in, err = c.process.StdinPipe(); err != nil {
		return nil, err
	}
	out, err := c.process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	c.out = bufio.NewReader(out)
	return c, c.process.Start()
}

// ask sends some requests at once, and returns their replies as one.
func (c *client) ask(requests ...string) (r reply, err error) {
	if _, err := io.WriteString(c.in, strings.Join(requests, "\n")+"\n"); err != nil {
		return r, err
	}
	for range requests {
		line, err := c.out.ReadBytes('\n')
		if err != nil {
			return r, fmt.Errorf("reckon has stopped: %w", err)
		}
		if err := json.Unmarshal(line, &r); err != nil || r.Error != "" {
			return r, fmt.Errorf("reckon answered %s", line)
		}
	}
	return r, nil
}

// stop ends the process, and returns the CPU time that it took.
func (c *client) stop() (time.Duration, error) {
	err := errors.Join(c.in.Close(), c.process.Wait())
	return c.process.ProcessState.UserTime() + c.process.ProcessState.SystemTime(), err
}

// observe returns the request that tells what a robot senses.
func observe(b *body) string {
	head := fmt.Sprintf(`{"op":"observe","time":%.4f,"odometry":{"x":%.5f,"y":%.5f,"theta":%.5f},"observation":`,
		b.time, b.odometry.x, b.odometry.y, b.odometry.theta)
	if b.beams == 0 {
		return head + fmt.Sprintf(`{"bump":%t,"cliff":%t,"at_goal":%t}}`, b.bump(), b.cliff(), b.docked())
	}
	first, increment, ranges := b.scan()
	var list []byte
	for _, metres := range ranges {
		list = append(strconv.AppendFloat(list, metres, 'g', -1, 64), ',')
	}
	return head + fmt.Sprintf(`{"scan":{"angle_min":%g,"angle_increment":%g,"range_min":%g,"range_max":%g,"ranges":[%s]}}}`,
		first, increment, nearest, b.reach, strings.ReplaceAll(string(list[:len(list)-1]), "+Inf", "Infinity"))
}
