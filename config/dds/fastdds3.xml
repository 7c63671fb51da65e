<?xml version="1.0"?>
<!-- The same as fastdds2.xml, for Fast DDS 3 (Kilted and newer). -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="gridpilot" is_default_profile="true">
    <rtps>
      <flow_controller_descriptor_list>
        <flow_controller_descriptor><name>unused</name></flow_controller_descriptor>
      </flow_controller_descriptor_list>
    </rtps>
  </participant>
  <data_reader profile_name="gridpilot" is_default_profile="true">
    <topic><resourceLimitsQos><allocated_samples>1</allocated_samples></resourceLimitsQos></topic>
  </data_reader>
  <data_writer profile_name="gridpilot" is_default_profile="true">
    <topic><resourceLimitsQos><allocated_samples>1</allocated_samples></resourceLimitsQos></topic>
  </data_writer>
</profiles>
