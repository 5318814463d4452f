"""Underwater vehicles, their sensors and the sea."""

TYPES = {
    "current": ("Current",),
    "rov": ("ROV",),
    "dvl": ("DVL",),
    "imu": ("IMU",),
    "sensors": ("DepthSensor", "Compass", "USBL"),
    "thrusters": ("Thrusters", "Allocator"),
    "guidance": ("Waypoints", "LineOfSight"),
    "dead_reckoning": ("DeadReckoning",),
    "snapir": ("Snapir",),
}
