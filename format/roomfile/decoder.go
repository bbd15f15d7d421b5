package roomfile

import (
	"fmt"

	"github.com/reckon/reckon/internal/geom"
	"github.com/reckon/reckon/internal/yamlfile"
	"github.com/reckon/reckon/world/room"
)

// decoder reads the values that only a room file has.
type decoder struct {
	*yamlfile.File
	// read counts points as they come, so that an error has the line.
	read int
	// keys has the file's name for a goal or stairs, where the spec's differs.
	keys map[string]string
}

// interval reads [low, high], or one number for both.
func (d *decoder) interval(to *[2]float64) yamlfile.Reader { return d.pair("[low, high]", to) }

// pair reads two numbers of some form, or one number for both.
func (d *decoder) pair(form string, to *[2]float64) yamlfile.Reader {
	return func(key string, n *yamlfile.Node) error {
		if !yamlfile.IsScalar(n) {
			return d.Numbers(form, &to[0], &to[1])(key, n)
		}
		err := d.Number(&to[0])(key, n)
		to[1] = to[0]
		return err
	}
}

func (d *decoder) point(to *room.Point) yamlfile.Reader {
	return d.Numbers("a point [x, y]", &to.X, &to.Y)
}

func (d *decoder) points(to *[]room.Point) yamlfile.Reader {
	return func(key string, n *yamlfile.Node) error {
		if !yamlfile.IsList(n) {
			return d.Expected(key, n, "a list of points such as [[0, 0], [8, 0]]")
		}
		d.read += len(n.Content)
		if d.read > geom.MaxPoints {
			return d.ErrorAt(key, n, "takes the room past its limit of %d points", geom.MaxPoints)
		}
		for _, item := range yamlfile.Items(n) {
			var p room.Point
			if err := d.point(&p)(key, item); err != nil {
				return err
			}
			*to = append(*to, p)
		}
		return nil
	}
}

// shapes reads a list of shapes, or just one.
func (d *decoder) shapes(read yamlfile.Reader) yamlfile.Reader {
	return func(key string, n *yamlfile.Node) error {
		list := yamlfile.Items(n)
		if !yamlfile.IsList(n) || len(list) > 0 && isPoint(list[0]) {
			list = []*yamlfile.Node{n}
		}
		return d.Each(key, list, read)
	}
}

func isPoint(n *yamlfile.Node) bool {
	items := yamlfile.Items(n)
	return yamlfile.IsList(n) && len(items) > 0 && yamlfile.IsScalar(items[0])
}

// line adds a list of points to others.
func (d *decoder) line(to *[][]room.Point) yamlfile.Reader {
	return func(key string, n *yamlfile.Node) error {
		*to = append(*to, nil)
		return d.points(&(*to)[len(*to)-1])(key, n)
	}
}

// endings reads goals or stairs. A list of points is a stretch of wall, or on
// a map a region of floor.
func (d *decoder) endings(name, zonesName string, stretches *[][]room.Point, zones *[]room.Zone) yamlfile.Field {
	onMap := yamlfile.Holds(d.Top, "map")
	return yamlfile.Key(name, d.shapes(func(key string, n *yamlfile.Node) (err error) {
		if !onMap && !yamlfile.IsMapping(n) {
			d.keys[fmt.Sprintf("%s[%d]", name, len(*stretches)+1)] = key
			return d.line(stretches)(key, n)
		}
		var z room.Zone
		if yamlfile.IsMapping(n) {
			z, err = d.zone(key, n)
		} else {
			z.Polygon, err = d.region(key, n)
		}
		*zones = append(*zones, z)
		d.keys[fmt.Sprintf("%s[%d]", zonesName, len(*zones))] = key
		return err
	}))
}

// region reads a bare polygon as a goal or stairs on a map.
func (d *decoder) region(key string, n *yamlfile.Node) (polygon []room.Point, err error) {
	err = d.points(&polygon)(key, n)
	if err == nil && len(polygon) < 3 {
		err = d.Errorf(key, "on a map it must be a region of floor: "+
			"a polygon, or a disc such as {centre: [4, 7.5], radius: 0.5}")
	}
	return polygon, err
}

func (d *decoder) zone(key string, n *yamlfile.Node) (z room.Zone, err error) {
	err = d.Mapping(
		yamlfile.Key("centre", d.point(&z.Centre)),
		yamlfile.Key("center", d.point(&z.Centre)),
		yamlfile.Key("radius", d.Number(&z.Radius)),
		yamlfile.Key("region", d.points(&z.Polygon)),
	)(key, n)
	keys := len(n.Content) / 2
	isDisc := keys == 2 && d.Has(key+".centre") != d.Has(key+".center") && d.Has(key+".radius")
	isRegion := keys == 1 && z.Polygon != nil
	if err == nil && !isDisc && !isRegion {
		err = d.Errorf(key, "a zone is either {centre: [x, y], radius: r} or {region: [[x, y], ...]}")
	}
	return z, err
}
