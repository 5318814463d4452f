"""Underwater vehicles, their sensors and the sea."""

TYPES = {
    "current": ("Current",),
    "waves": ("Waves",),
    "seabed": ("Seabed",),
    "rov": ("ROV",),
    "auv": ("AUV",),
    "tether": ("Tether",),
    "battery": ("Battery",),
    "dvl": ("DVL",),
    "imu": ("IMU",),
    "sensors": ("DepthSensor", "Compass", "USBL"),
    "thrusters": ("Thrusters", "Allocator"),
    "guidance": ("Waypoints", "LineOfSight"),
    "dead_reckoning": ("DeadReckoning",),
    "snapir": ("Snapir",),
}
