"""Underwater vehicles, their sensors and the sea."""

TYPES = {
    "current": ("Current",),
    "rov": ("ROV",),
    "dvl": ("DVL",),
    "imu": ("IMU",),
    "snapir": ("Snapir",),
}
