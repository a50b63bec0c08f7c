# The foci of one scan, most salient first.
std_msgs/Header header
uint32 repeat  # that of its View
Focus[] foci
