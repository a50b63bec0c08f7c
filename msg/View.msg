# What turns the pixels of `depth` and `reflectance` of the same stamp back into points.
# The images are drawn in the level frame: its origin is the sensor, z is the floor's normal and
# x is the sensor's forward direction. Whole pixel coordinates are pixel centres.
std_msgs/Header header

# For a driver that sets no stamps: how many scans in a row before this one had the same header,
# and the checksums of the two images' data, by which they are then known.
uint32 repeat
uint32 depth_crc32
uint32 reflectance_crc32

# Pixel (u, v) looks along azimuth left - (u + 0.5) * column_step
# and elevation top - (v + 0.5) * row_step, in radians.
uint32 width
uint32 height
float64 left
float64 top
float64 column_step
float64 row_step

# The level frame in header.frame_id.
geometry_msgs/Pose pose

# The floor is the plane z = floor_z of the level frame. NaN when floor_source is "none".
float64 floor_z
# "fitted", "sensor_height", "last_good" or "none".
string floor_source

# False when the cloud's reflectance is absent or constant. Its image is then blank.
bool has_reflectance
