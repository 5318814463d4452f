description: The eight thrusters of a BlueROV2 Heavy. One may fail (1 to 8, or 0 for none), and the allocator learns of it.
inputs: [demand]
outputs: {force: thrusters.force, thrust: thrusters.thrust}
parameters: {failed_thruster: 0, fails_at: 60}

blocks:
  fault: {type: Step, at: fails_at, before: 1, after: "[1, 2, 3, 4, 5, 6, 7, 8] != failed_thruster"}
  is_known: {type: Constant, value: "max([0, 1, 2, 3, 4, 5, 6, 7, 8] == failed_thruster)"}
  check: {type: Assertion, message: "failed_thruster must be 1 to 8, or 0 for none"}
  reported: {type: ZeroOrderHold, period: 0.1}
  allocator: {type: Allocator, preset: bluerov2_heavy}
  thrusters: {type: Thrusters, preset: bluerov2_heavy, dead_band: 0.2}

connections:
  - is_known -> check
  - demand -> allocator.force
  - fault -> thrusters.health, reported
  - reported -> allocator.health
  - allocator -> thrusters
