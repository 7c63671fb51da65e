"""Nav2's actions and services, where `nav2_msgs` is installed.

Only `names` and `driver_side` can be imported without it.
"""
