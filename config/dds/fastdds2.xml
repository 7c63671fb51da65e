<?xml version="1.0"?>
<!-- Our processes' profile under Fast DDS 2 (Humble, Jazzy), unless the user has one.
     src/gridpilot/ros/dds.py says why. fastdds3.xml must mean the same. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="gridpilot" is_default_profile="true">
    <rtps>
      <!-- Any limit moves discovery's messages to a thread of their own. This one is never reached. -->
      <throughputController>
        <bytesPerPeriod>2000000000</bytesPerPeriod>
        <periodMillisecs>1000</periodMillisecs>
      </throughputController>
    </rtps>
  </participant>
  <!-- Each publisher, subscription and service takes room as messages come, not for 100 at the start. -->
  <data_reader profile_name="gridpilot" is_default_profile="true">
    <topic><resourceLimitsQos><allocated_samples>1</allocated_samples></resourceLimitsQos></topic>
  </data_reader>
  <data_writer profile_name="gridpilot" is_default_profile="true">
    <topic><resourceLimitsQos><allocated_samples>1</allocated_samples></resourceLimitsQos></topic>
  </data_writer>
</profiles>
