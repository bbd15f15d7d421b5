// A two-wheeled robot with a bumper, driven by a controller from reckon. Put that beside
// this sketch first, from a room file with your robot's size, speed and dt:
//
//     reckon solve my-room.yaml -o examples/arduino/bumper/policy.c
//
// The Arduino tools compile policy.c by themselves, so only its declarations are included.
#define RECKON_DECLARATIONS
#include "policy.c"

// Each motor has a direction pin and a PWM pin, as on a DRV8835 in phase/enable mode.
const int LEFT_DIRECTION = 7, LEFT_POWER = 9, RIGHT_DIRECTION = 8, RIGHT_POWER = 10;
// These switches close to ground: the bumper, and the contact that the goal touches.
const int BUMPER = 2, AT_GOAL = 3;

// Measure these on your robot.
const float TRACK = 0.20;      // m between the wheels
const float FULL_SPEED = 0.50; // m/s of a wheel at full power

const unsigned long PERIOD_MS = RECKON_PERIOD * 1000 + 0.5;

int node;

// Without encoders this is only roughly the speed. Say how roughly in the room file's noise.
void driveWheel(int directionPin, int powerPin, float speed) {
  digitalWrite(directionPin, speed < 0 ? HIGH : LOW);
  analogWrite(powerPin, fmin(fabs(speed) / FULL_SPEED, 1) * 255);
}

void drive(float speed, float turnRate) {
  driveWheel(LEFT_DIRECTION, LEFT_POWER, speed - turnRate * TRACK / 2);
  driveWheel(RIGHT_DIRECTION, RIGHT_POWER, speed + turnRate * TRACK / 2);
}

bool closed(int pin) { return digitalRead(pin) == LOW; }

void setup() {
  pinMode(LEFT_DIRECTION, OUTPUT);
  pinMode(RIGHT_DIRECTION, OUTPUT);
  pinMode(BUMPER, INPUT_PULLUP);
  pinMode(AT_GOAL, INPUT_PULLUP);
  node = reckon_start();
}

void loop() {
  if (closed(AT_GOAL)) {
    drive(0, 0);
    return;
  }
  int action = reckon_action(node);
  drive(reckon_speed(action), reckon_turn_rate(action));
  delay(PERIOD_MS);
  node = reckon_next(node, closed(BUMPER) ? 1 : 0);
}
