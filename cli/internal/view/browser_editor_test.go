package view

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
)

func testKeepingEdits(t *testing.T, open func(Config) user) {
	name := writeFiles(t, "room.yaml", "map: floor.yaml\ngoals: [{centre: [1, 2], radius: 0.5}]\nrobot: {radius: 0.2}", "floor.yaml", mapFile, "floor.pgm", mapImage)
	u := open(Config{Name: name, Options: quick, Steps: 1})
	u.click("#edit")
	u.fill("[name=radius]", "0.3")
	u.fill("[name=maxSpeed]", "0.7")
	u.choose("[name=sensor]", "lidar")
	u.fill("[name=beams]", "4")
	edited := func() {
		t.Helper()
		for _, text := range []string{"radius: 0.3", "max_speed: 0.7", "sensor: lidar", "beams: 4"} {
			u.reads("#room-file", text)
		}
	}
	edited()
	u.click("#revert")
	u.reads("#room-file", "radius: 0.2")
	u.click("#undo")
	edited()
	u.reload()
	edited()

	u.await(`!$("#finish").disabled`)
	at := ask[[2]float64](u, `((box) => [box.x + box.width / 2, box.y + box.height / 2])($("#finish").getBoundingClientRect())`)
	u.do(chromedp.MouseClickXY(at[0], at[1]))
	u.await(`$("#edit").checkVisibility()`)
	u.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
	u.reads("#status", "room.yaml, edited")
	u.reload()
	u.reads("#status", "room.yaml, edited")
	u.await(`$("#observation").textContent.split(" ").length === 5`) // four ranges, and their unit

	u.click("#edit")
	u.click("#undo")
	u.await(`$("[name=beams]").value === "1"`)
	u.click("#redo")
	edited()
}

func testMarking(t *testing.T, open func(Config) user) {
	u := open(Config{Name: writeFiles(t, "hall.yaml", hall), Options: quick, Steps: 1})
	u.click("#edit")
	u.reads("#room-file", "[[10, 0], [10, 3]]")
	u.reads(".hint", "pinch to zoom")
	drag := u.pointer()
	drag(10, 2, 10, 4)
	u.reads("#room-file", "[[10, 2], [10, 5]]")
	drag(10, 3, 0, 2)
	u.reads("#room-file", "[[0, 3], [0, 0]]")

	// Each of a corner's walls can be marked from it.
	u.click("[value=stairs]")
	drag(10, 0, 8, 0)
	u.reads("#room-file", "[[8, 0], [10, 0]]")
	drag(10, 0, 10, 2)
	u.reads("#room-file", "[[10, 0], [10, 2]]")

	u.click("[value=erase]")
	drag(0, 2, 0, 2)
	u.click("[value=obstacle]")
	drag(3, 1, 7, 5)
	u.click("[value=goals]")
	box := ask[[4]float64](u, `where("wall")`)
	x, y := (box[0]+box[2])/2, (box[1]+box[3])/2
	u.touch([][2]float64{{x, y}}, [][2]float64{{x + 30, y}})
	u.reads("#notice", "the one at [5, 3] lies in a wall or an obstacle")
	u.await(fmt.Sprintf(`pixels("stairs").filter(([x, y]) => Math.hypot(x - %v, y - %v) < 40).length > 100`, x, y))
}
