"""yag-slam on a recording, for benchmarks/slam.py: python slam_peer.py RECORDING POSES.csv STEP

It is set up as its own ROS node is by default, and matches a scan after each STEP metres or
radians of odometry; the node's default is 0.5. The scans between get their poses from odometry, as
its TF would give. Our reader feeds it, and it draws its map once, at the end.
"""

import json
import math
import sys
from pathlib import Path

import numpy as np
from yag_slam.graph_slam import GraphSlam
from yag_slam.models import LocalizedRangeScan
from yag_slam.scan_matching import Scan2DMatcherCpp

from gridpilot.geometry import Pose
from gridpilot.recordings.files import open_recording

FARTHEST = 20.0  # m
MATCHER = {
    "angle_variance_penalty": 0.349,
    "distance_variance_penalty": 0.3,
    "search_size": 0.3,
    "smear_deviation": 0.07,
}
LOOP_MATCHER = MATCHER | {"search_size": 4.0, "resolution": 0.05, "smear_deviation": 0.03}


def their_scan(scan, laser):
    last = scan.angle_min + scan.angle_step * (len(scan.ranges) - 1)
    ranges = np.minimum(scan.ranges, scan.range_max).tolist()
    limits = scan.range_min, scan.range_max, FARTHEST
    return LocalizedRangeScan(ranges, scan.angle_min, last, scan.angle_step, *limits, *laser)


def main(recording_file, poses_file, step):
    matchers = Scan2DMatcherCpp(MATCHER), Scan2DMatcherCpp(LOOP_MATCHER, loop=True)
    slam = GraphSlam(*matchers, min_response_coarse=0.6, min_response_fine=0.7)
    rows, loops, matched, last = [], 0, None, None
    for frame in open_recording(Path(recording_file)):
        if frame.scan:
            laser = frame.odometry.compose(frame.scan.mount)
            move = last.inverse().compose(laser) if last else Pose(math.inf)
            if max(math.hypot(move.x, move.y), abs(move.yaw)) >= float(step):
                matched, last = their_scan(frame.scan, laser), laser
                loops += bool(slam.process_scan(matched)[1])
        rows.append((frame.time, matched, last.inverse().compose(frame.odometry)))
    slam.make_occupancy_grid()
    with open(poses_file, "w") as file:
        print("t,x,y,yaw", file=file)
        for time, scan, since in rows:
            pose = scan.corrected_pose
            print(time, *Pose(pose.x, pose.y, pose.euler[-1]).compose(since), sep=",", file=file)
    print(json.dumps({"loops": loops, "matched": len(slam.graph.vertices)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
