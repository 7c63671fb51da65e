<?xml version="1.0"?>
<!-- Simulations read this in place of the user's Fast DDS profiles, which may lead to a real robot.
     Fast DDS logs an error for a file with no profile at all. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="unused"><rtps/></participant>
</profiles>
