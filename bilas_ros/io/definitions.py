"""The message types that rosbags does not know, so that recording needs no ROS installation."""

_HEADER = "std_msgs/Header header"

# Fields in order, with semicolons between. A test holds them to the .msg files.
DEFINITIONS = {
    "bilas_ros/msg/Focus": "float64 center_u; float64 center_v; float64 size_u; float64 size_v; "
    "float64 saliency; bool has_position; geometry_msgs/Point position; string target",
    "bilas_ros/msg/FocusArray": f"{_HEADER}; uint32 repeat; Focus[] foci",
    "bilas_ros/msg/View": f"{_HEADER}; uint32 repeat; uint32 depth_crc32; "
    "uint32 reflectance_crc32; uint32 width; uint32 height; float64 left; float64 top; "
    "float64 column_step; float64 row_step; geometry_msgs/Pose pose; float64 floor_z; "
    "string floor_source; bool has_reflectance",
    "vision_msgs/msg/Point2D": "float64 x; float64 y",
    "vision_msgs/msg/Pose2D": "Point2D position; float64 theta",
    "vision_msgs/msg/BoundingBox2D": "Pose2D center; float64 size_x; float64 size_y",
    "vision_msgs/msg/BoundingBox3D": "geometry_msgs/Pose center; geometry_msgs/Vector3 size",
    "vision_msgs/msg/ObjectHypothesis": "string class_id; float64 score",
    "vision_msgs/msg/ObjectHypothesisWithPose": "ObjectHypothesis hypothesis; "
    "geometry_msgs/PoseWithCovariance pose",
    "vision_msgs/msg/Detection2D": f"{_HEADER}; ObjectHypothesisWithPose[] results; "
    "BoundingBox2D bbox; string id",
    "vision_msgs/msg/Detection3D": f"{_HEADER}; ObjectHypothesisWithPose[] results; "
    "BoundingBox3D bbox; string id",
    "vision_msgs/msg/Detection2DArray": f"{_HEADER}; Detection2D[] detections",
    "vision_msgs/msg/Detection3DArray": f"{_HEADER}; Detection3D[] detections",
}
