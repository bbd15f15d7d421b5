# Small stand-ins for the files that the docs and the help take to be the reader's own.
cp examples/rooms/kitchen.yaml examples/mazes/office.txt .

reckon convert tiger Tiger.pomdp
cp Tiger.pomdp Hallway.pomdp
reckon solve Tiger.pomdp -o out.policy

reckon walk office.txt --steps 300 --explore counter -o plain.csv
reckon learn plain.csv -o maze.learned
awk -F, '{ print $0 "," (NR == 1 ? "charger" : $6 > 0 ? "true" : "false") }' plain.csv >walk.csv
awk 'BEGIN { for (i = 0; i < 60; i++) print 0.5 + i % 4 / 2 "," 1 + i % 3 "," (i % 4 ? "forward" : "turn") }' >sonar.csv
rm plain.csv

reckon run room1 --planner random --episodes 1 --steps 3 --trace room1.trace

{ sed 's/^episodes:.*/episodes: 16/' examples/sweeps/planners.yaml; echo 'steps: 2'; } >planners.yaml
cp planners.yaml examples/sweeps/planners.yaml
sed 's|\.\./rooms/||' examples/sweeps/planners.yaml >planners.yaml
reckon sweep planners.yaml -o shards/all
