<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libgsys.so.0'>
  <elf-function-symbols>
    <elf-symbol name='gsys_allocator_default' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_allocator_default_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_blob_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_blob_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_blob_get' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_blob_instance' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_blob_set' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_add_outbox' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_cancel' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_define_handler' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_define_topic' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_delay_due' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_discard' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_dispatch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_export_recording' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_find_topic' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_instance' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_listen' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_merge' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_now' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_outbox_post' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_post' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_post_after' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_queued_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_remove_outbox' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_replay' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_send' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_set_payload_size' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_start_recording' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_start_replay' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_stop_recording' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_subscribe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_topic_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_unsubscribe' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_unsubscribe_owner' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_bus_update' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_checkpoint_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_checkpoint_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_checkpoint_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_checkpoint_restore' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_checkpoint_take' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_define_object' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_events' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_export_graphviz' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_export_schema' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_find_value' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_instance' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_list_objectives' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_list_units' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_mission_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_move' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_move_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_object_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_outcome' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_read_mission' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_region_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_remove' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_restore' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_set_progress' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_set_state' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_signal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_title' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_trigger' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_update' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_encounter_wake' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_error_format' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_add_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_define_rows' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_define_signal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_define_state' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_events' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_explain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_explain_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_export' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_export_graphviz' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_find_signal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_find_state' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_goto' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_import' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_instance' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_machine_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_now' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_order' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_order_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_pause' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_pause_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_remove' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_remove_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_result' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_resume' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_resume_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_self' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_set_trace' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_signal' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_signal_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_signal_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_spawn' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_state' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_state_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_stop' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_stop_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_timeout' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_update' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_wait' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_wait_all' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_wait_first' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_wait_machine' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_fsm_wait_signals' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_add_focus' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_add_marker' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_add_obstacle' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_add_pin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_add_watch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_begin_flush' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_cell_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_cell_centre' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_chunk_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_copy_in' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_copy_out' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_define_layer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_discard' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_edit_chunk' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_events' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_export_revision' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_fetch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_field_of_view' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_fill' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_fill_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_find_layer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_flush' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_get' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_get_data' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_get_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_get_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_get_reader' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_import_revision' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_instance' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_is_leaving' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_is_loaded' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_is_sighted' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_layer_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_line_of_sight' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_line_of_sight_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_list_chunks' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_list_obstacles' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_list_revisions' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_locate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_memory_store_calls' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_memory_store_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_memory_store_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_memory_store_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_move_focus' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_move_marker' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_move_marker_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_obstacle_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_obstacle_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_outline' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_release_revisions' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_release_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_remove_focus' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_remove_marker' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_remove_obstacle' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_remove_pin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_remove_watch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_revision' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_set' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_set_data' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_set_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_set_obstacle' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_thread_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_thread_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_thread_runner' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_update' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_grid_view_chunk' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_hash_bytes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_hash_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_host_simd' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_add_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_add_search' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_add_watch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_define_tag' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_events' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_exists' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_export' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_find_object' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_find_tag' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_first' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_has' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_has_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_id' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_id_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_import' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_instance' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_iterate' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_iterator_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_iterator_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_list_ids' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_list_tags' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_list_tags_of' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_matches' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_member_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_member_ids' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_members' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_next' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_pick' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_remove' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_remove_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_remove_search' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_remove_tag' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_remove_watch' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_search_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_set_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_step_search' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_tag' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_tag_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_tag_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_tag_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_untag' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_untag_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_update' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_index_watch_matches' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_at' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_boolean' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_column' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_get' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_integer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_key' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_key_column' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_key_line' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_line' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_number' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_root' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_source' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_string' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_type' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_type_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_json_value_source' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_math_atan2' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_math_cos' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_math_exp' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_math_log' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_math_pow' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_math_sin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_math_sqrt' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_add_request' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_check' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_connected' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_define_filter' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_define_profile' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_drop_caches' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_events' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_find_profile' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_follow' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_instance' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_prepare' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_remove_request' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_request_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_search' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_search_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_set_budget' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_paths_update' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_pool_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_pool_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_pool_jobs' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_profiler_begin' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_profiler_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_profiler_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_profiler_enable' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_profiler_end' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_profiler_export_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_profiler_export_trace' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_profiler_list_zones' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_profiler_reset' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_random_below' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_random_between' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_random_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_random_seed' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_random_u32' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_random_u64' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_result_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_add_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_add_observer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_awake_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_due' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_entity_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_events' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_export' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_follow' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_import' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_instance' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_is_awake' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_list_nearest' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_list_seen' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_list_within' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_move' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_move_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_move_many_float' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_move_observer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_move_observer_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_observer_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_remove' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_remove_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_remove_observer' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_rest' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_set_layers' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_set_leader' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_set_observer_layers' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_set_observer_reach' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_set_policy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_set_range' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_set_wake_cap' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_update' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sleep_wake' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_snapshot_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_snapshot_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_snapshot_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_add_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_configure_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_floats' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_follow_table' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_instance' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_items' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_list_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_mark_changed' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_mesh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_order' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_refresh' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_remove_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_table_count' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_table_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_table_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_table_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_table_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_table_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_u32' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_u64' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sort_write_indices' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_export_html' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_export_json' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_record_map' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_record_message' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_record_note' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_record_objective' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_record_profile' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_record_trigger' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_record_unit' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_record_unit_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trace_update' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_advance' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_clock_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_define_clock' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_define_condition' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_define_message' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_define_result' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_definition_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_enable' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_events' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_explain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_explain_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_export_schema' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_find_clock' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_instance' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_list' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_read_triggers' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_remove' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_run' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_test' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_time' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_trigger_update' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_action_name' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_add' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_add_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_agent_info' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_brain_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_curve_check' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_curve_value' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_curve_value_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_decide' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_decide_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_define_behaviour' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_define_brain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_define_input' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_define_targets' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_describe_brain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_events' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_explain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_explain_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_export' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_find_brain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_finish' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_hash' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_import' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_instance' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_load' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_memory' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_read_brain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_remove' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_remove_many' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_reserve' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_save' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_set_brain' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_set_cooldown' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_set_weight' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_utility_update' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_version' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_version_text' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='src/bus/bus.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='gsys_allocator' size-in-bits='256' is-struct='yes' visibility='default' id='0a045af1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='allocate' type-id='71b26e6e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='release' type-id='25b36430' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_bus_desc' size-in-bits='320' is-struct='yes' visibility='default' id='2a61ce8a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='max_cascade_depth' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='max_cascade_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='payload_version' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='migrate' type-id='eb42c8e1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_bus_message' size-in-bits='320' is-struct='yes' visibility='default' id='60fb389e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='topic' type-id='e7b6d6af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='payload_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sender' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='target' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='payload' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='bus' type-id='414c8d28' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_host' size-in-bits='384' is-struct='yes' visibility='default' id='486c427e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='allocator' type-id='fc7494d6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='jobs' type-id='dc27954f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='profiler' type-id='a0ba3839' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='log' type-id='6342a5b3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='log_user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_jobs' size-in-bits='192' is-struct='yes' visibility='default' id='0a192de4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='worker_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='parallel_for' type-id='93b26fa5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='gsys_allocator' type-id='0a045af1' id='270f40e8'/>
    <typedef-decl name='gsys_bus' type-id='7e0e761a' id='5059271f'/>
    <typedef-decl name='gsys_bus_desc' type-id='2a61ce8a' id='f40931b1'/>
    <typedef-decl name='gsys_bus_handler_fn' type-id='598baebf' id='00c7a159'/>
    <typedef-decl name='gsys_bus_message' type-id='60fb389e' id='e612c2d7'/>
    <typedef-decl name='gsys_bus_migrate_fn' type-id='03c724b0' id='a1ba79fa'/>
    <typedef-decl name='gsys_bus_topic' type-id='8f92235e' id='e7b6d6af'/>
    <typedef-decl name='gsys_host' type-id='486c427e' id='ec984489'/>
    <typedef-decl name='gsys_job_fn' type-id='e09cdd5a' id='de6fc28b'/>
    <typedef-decl name='gsys_jobs' type-id='0a192de4' id='30c664af'/>
    <typedef-decl name='gsys_log_fn' type-id='5ba33c67' id='f84dd804'/>
    <typedef-decl name='gsys_profiler' type-id='4ccb5b31' id='09930d06'/>
    <typedef-decl name='gsys_result' type-id='3ff5601b' id='950fd5a6'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='270f40e8' const='yes' id='d286f5b8'/>
    <pointer-type-def type-id='d286f5b8' size-in-bits='64' id='fc7494d6'/>
    <qualified-type-def type-id='5059271f' const='yes' id='2399e66f'/>
    <pointer-type-def type-id='2399e66f' size-in-bits='64' id='50457e9f'/>
    <qualified-type-def type-id='f40931b1' const='yes' id='915d0a21'/>
    <pointer-type-def type-id='915d0a21' size-in-bits='64' id='e076cf51'/>
    <qualified-type-def type-id='e612c2d7' const='yes' id='61bf1847'/>
    <pointer-type-def type-id='61bf1847' size-in-bits='64' id='4cd37397'/>
    <qualified-type-def type-id='ec984489' const='yes' id='8e0f0b39'/>
    <pointer-type-def type-id='8e0f0b39' size-in-bits='64' id='b4ae6ee9'/>
    <qualified-type-def type-id='30c664af' const='yes' id='26c462ff'/>
    <pointer-type-def type-id='26c462ff' size-in-bits='64' id='dc27954f'/>
    <pointer-type-def type-id='5059271f' size-in-bits='64' id='414c8d28'/>
    <pointer-type-def type-id='414c8d28' size-in-bits='64' id='cd81fa26'/>
    <pointer-type-def type-id='00c7a159' size-in-bits='64' id='f668133c'/>
    <pointer-type-def type-id='a1ba79fa' size-in-bits='64' id='eb42c8e1'/>
    <pointer-type-def type-id='e7b6d6af' size-in-bits='64' id='3a467660'/>
    <pointer-type-def type-id='de6fc28b' size-in-bits='64' id='b9f535a2'/>
    <pointer-type-def type-id='f84dd804' size-in-bits='64' id='6342a5b3'/>
    <pointer-type-def type-id='09930d06' size-in-bits='64' id='a0ba3839'/>
    <pointer-type-def type-id='8f92235e' size-in-bits='64' id='90421557'/>
    <pointer-type-def type-id='84910ae1' size-in-bits='64' id='93b26fa5'/>
    <pointer-type-def type-id='ef09b006' size-in-bits='64' id='25b36430'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='372c10fc' size-in-bits='64' id='71b26e6e'/>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <class-decl name='gsys_profiler' is-struct='yes' visibility='default' is-declaration-only='yes' id='4ccb5b31'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='gsys_bus_create' mangled-name='gsys_bus_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_create'>
      <parameter type-id='e076cf51'/>
      <parameter type-id='cd81fa26'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_destroy' mangled-name='gsys_bus_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_destroy'>
      <parameter type-id='414c8d28'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_reserve' mangled-name='gsys_bus_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_reserve'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_memory' mangled-name='gsys_bus_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_memory'>
      <parameter type-id='50457e9f'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_bus_define_topic' mangled-name='gsys_bus_define_topic' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_define_topic'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3a467660'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_set_payload_size' mangled-name='gsys_bus_set_payload_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_set_payload_size'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='e7b6d6af'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_find_topic' mangled-name='gsys_bus_find_topic' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_find_topic'>
      <parameter type-id='50457e9f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='3a467660'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_topic_name' mangled-name='gsys_bus_topic_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_topic_name'>
      <parameter type-id='50457e9f'/>
      <parameter type-id='e7b6d6af'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_bus_define_handler' mangled-name='gsys_bus_define_handler' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_define_handler'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='f668133c'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <class-decl name='gsys_bus' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e0e761a'/>
    <function-type size-in-bits='64' id='03c724b0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='63e171df'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='598baebf'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='4cd37397'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='5ba33c67'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='84910ae1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='b9f535a2'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='e09cdd5a'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ef09b006'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='372c10fc'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <return type-id='eaa32e2f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/bus/deliver.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eec' id='36e5b9fa'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='3968' id='47eeff28'>
      <subrange length='496' type-id='f0981eec' id='5261e820'/>
    </array-type-def>
    <class-decl name='gsys_error' size-in-bits='6144' is-struct='yes' visibility='default' id='c42752da'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='result' type-id='950fd5a6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='line' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='column' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='item' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='source' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='message' type-id='47eeff28' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_error' type-id='c42752da' id='5940688f'/>
    <pointer-type-def type-id='5940688f' size-in-bits='64' id='d5fbac58'/>
    <function-decl name='gsys_bus_send' mangled-name='gsys_bus_send' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_send'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='e7b6d6af'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_update' mangled-name='gsys_bus_update' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_update'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_dispatch' mangled-name='gsys_bus_dispatch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_dispatch'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_now' mangled-name='gsys_bus_now' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_now'>
      <parameter type-id='50457e9f'/>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/bus/outbox.c' language='LANG_C11'>
    <typedef-decl name='gsys_bus_outbox' type-id='09fcc3de' id='0b79a9ad'/>
    <pointer-type-def type-id='0b79a9ad' size-in-bits='64' id='7b7bdfe4'/>
    <pointer-type-def type-id='7b7bdfe4' size-in-bits='64' id='3201514a'/>
    <function-decl name='gsys_bus_add_outbox' mangled-name='gsys_bus_add_outbox' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_add_outbox'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3201514a'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_remove_outbox' mangled-name='gsys_bus_remove_outbox' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_remove_outbox'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='7b7bdfe4'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_outbox_post' mangled-name='gsys_bus_outbox_post' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_outbox_post'>
      <parameter type-id='7b7bdfe4'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='e7b6d6af'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_merge' mangled-name='gsys_bus_merge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_merge'>
      <parameter type-id='414c8d28'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <class-decl name='gsys_bus_outbox' is-struct='yes' visibility='default' is-declaration-only='yes' id='09fcc3de'/>
  </abi-instr>
  <abi-instr address-size='64' path='src/bus/queue.c' language='LANG_C11'>
    <typedef-decl name='gsys_bus_delay' type-id='9c313c2d' id='c05a138f'/>
    <pointer-type-def type-id='c05a138f' size-in-bits='64' id='c38fcba4'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <function-decl name='gsys_bus_post' mangled-name='gsys_bus_post' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_post'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='e7b6d6af'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_queued_count' mangled-name='gsys_bus_queued_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_queued_count'>
      <parameter type-id='50457e9f'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_bus_discard' mangled-name='gsys_bus_discard' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_discard'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='e7b6d6af'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_post_after' mangled-name='gsys_bus_post_after' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_post_after'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='e7b6d6af'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='c38fcba4'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_cancel' mangled-name='gsys_bus_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_cancel'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='c05a138f'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_delay_due' mangled-name='gsys_bus_delay_due' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_delay_due'>
      <parameter type-id='50457e9f'/>
      <parameter type-id='c05a138f'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/bus/record.c' language='LANG_C11'>
    <function-decl name='gsys_bus_start_recording' mangled-name='gsys_bus_start_recording' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_start_recording'>
      <parameter type-id='414c8d28'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_stop_recording' mangled-name='gsys_bus_stop_recording' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_stop_recording'>
      <parameter type-id='414c8d28'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_export_recording' mangled-name='gsys_bus_export_recording' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_export_recording'>
      <parameter type-id='50457e9f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/bus/replay.c' language='LANG_C11'>
    <function-decl name='gsys_bus_start_replay' mangled-name='gsys_bus_start_replay' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_start_replay'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_replay' mangled-name='gsys_bus_replay' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_replay'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='90421557'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/bus/save.c' language='LANG_C11'>
    <typedef-decl name='gsys_instance' type-id='22733bf7' id='69043d5c'/>
    <pointer-type-def type-id='69043d5c' size-in-bits='64' id='f74cb95f'/>
    <function-decl name='gsys_bus_save' mangled-name='gsys_bus_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_save'>
      <parameter type-id='50457e9f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_load' mangled-name='gsys_bus_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_load'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_hash' mangled-name='gsys_bus_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_hash'>
      <parameter type-id='50457e9f'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_bus_instance' mangled-name='gsys_bus_instance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_instance'>
      <parameter type-id='414c8d28'/>
      <return type-id='f74cb95f'/>
    </function-decl>
    <class-decl name='gsys_instance' is-struct='yes' visibility='default' is-declaration-only='yes' id='22733bf7'/>
  </abi-instr>
  <abi-instr address-size='64' path='src/bus/subscribe.c' language='LANG_C11'>
    <class-decl name='gsys_bus_subscription_desc' size-in-bits='640' is-struct='yes' visibility='default' id='8cfa2ab2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='topic' type-id='e7b6d6af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='priority' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='target' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='owner' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='handler_name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='handler' type-id='f668133c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='replaced_user' type-id='63e171df' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='key' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_bus_subscription' type-id='9c313c2d' id='adda46e9'/>
    <typedef-decl name='gsys_bus_subscription_desc' type-id='8cfa2ab2' id='e27308a3'/>
    <qualified-type-def type-id='e27308a3' const='yes' id='b0ed3d53'/>
    <pointer-type-def type-id='b0ed3d53' size-in-bits='64' id='fe77c57b'/>
    <pointer-type-def type-id='adda46e9' size-in-bits='64' id='94f5be30'/>
    <function-decl name='gsys_bus_subscribe' mangled-name='gsys_bus_subscribe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_subscribe'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='fe77c57b'/>
      <parameter type-id='94f5be30'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_listen' mangled-name='gsys_bus_listen' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_listen'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='e7b6d6af'/>
      <parameter type-id='f668133c'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='94f5be30'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_unsubscribe' mangled-name='gsys_bus_unsubscribe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_unsubscribe'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='adda46e9'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_bus_unsubscribe_owner' mangled-name='gsys_bus_unsubscribe_owner' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_bus_unsubscribe_owner'>
      <parameter type-id='414c8d28'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/core/allocator.c' language='LANG_C11'>
    <function-decl name='gsys_allocator_default' mangled-name='gsys_allocator_default' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_allocator_default'>
      <return type-id='fc7494d6'/>
    </function-decl>
    <function-decl name='gsys_allocator_default_name' mangled-name='gsys_allocator_default_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_allocator_default_name'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/core/env.c' language='LANG_C11'>
    <function-decl name='gsys_host_simd' mangled-name='gsys_host_simd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_host_simd'>
      <parameter type-id='b4ae6ee9'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/core/error.c' language='LANG_C11'>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='5940688f' const='yes' id='2cfb857f'/>
    <pointer-type-def type-id='2cfb857f' size-in-bits='64' id='24f2e4cf'/>
    <function-decl name='gsys_result_text' mangled-name='gsys_result_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_result_text'>
      <parameter type-id='950fd5a6'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_error_format' mangled-name='gsys_error_format' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_error_format'>
      <parameter type-id='24f2e4cf'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/core/hash.c' language='LANG_C11'>
    <function-decl name='gsys_hash_bytes' mangled-name='gsys_hash_bytes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_hash_bytes'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_hash_name' mangled-name='gsys_hash_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_hash_name'>
      <parameter type-id='80f4b756'/>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/core/maths.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <type-decl name='float' size-in-bits='32' id='a6c45d85'/>
    <function-decl name='gsys_math_sin' mangled-name='gsys_math_sin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_math_sin'>
      <parameter type-id='a6c45d85'/>
      <return type-id='a6c45d85'/>
    </function-decl>
    <function-decl name='gsys_math_cos' mangled-name='gsys_math_cos' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_math_cos'>
      <parameter type-id='a6c45d85'/>
      <return type-id='a6c45d85'/>
    </function-decl>
    <function-decl name='gsys_math_atan2' mangled-name='gsys_math_atan2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_math_atan2'>
      <parameter type-id='a6c45d85'/>
      <parameter type-id='a6c45d85'/>
      <return type-id='a6c45d85'/>
    </function-decl>
    <function-decl name='gsys_math_exp' mangled-name='gsys_math_exp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_math_exp'>
      <parameter type-id='a6c45d85'/>
      <return type-id='a6c45d85'/>
    </function-decl>
    <function-decl name='gsys_math_log' mangled-name='gsys_math_log' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_math_log'>
      <parameter type-id='a6c45d85'/>
      <return type-id='a6c45d85'/>
    </function-decl>
    <function-decl name='gsys_math_pow' mangled-name='gsys_math_pow' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_math_pow'>
      <parameter type-id='a6c45d85'/>
      <parameter type-id='a6c45d85'/>
      <return type-id='a6c45d85'/>
    </function-decl>
    <function-decl name='gsys_math_sqrt' mangled-name='gsys_math_sqrt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_math_sqrt'>
      <parameter type-id='a0eb0f08'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/core/profiler.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='512' id='59daf3ef'>
      <subrange length='64' type-id='f0981eec' id='b10be967'/>
    </array-type-def>
    <class-decl name='gsys_profiler_desc' size-in-bits='448' is-struct='yes' visibility='default' id='25d59e4b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='trace_capacity' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='begin' type-id='8102f025' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='end' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='clock' type-id='caa804f2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_profiler_zone' size-in-bits='768' is-struct='yes' visibility='default' id='c42f4f34'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='calls' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='total_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='self_ns' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='parent' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='depth' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='name' type-id='59daf3ef' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_profiler_desc' type-id='25d59e4b' id='92d6da56'/>
    <typedef-decl name='gsys_profiler_zone' type-id='c42f4f34' id='1e9129b1'/>
    <qualified-type-def type-id='09930d06' const='yes' id='f34e5b96'/>
    <pointer-type-def type-id='f34e5b96' size-in-bits='64' id='c05a68f4'/>
    <qualified-type-def type-id='92d6da56' const='yes' id='64a081c6'/>
    <pointer-type-def type-id='64a081c6' size-in-bits='64' id='54ac8684'/>
    <pointer-type-def type-id='a0ba3839' size-in-bits='64' id='182645e9'/>
    <pointer-type-def type-id='1e9129b1' size-in-bits='64' id='4cf927a2'/>
    <pointer-type-def type-id='2ea97d28' size-in-bits='64' id='caa804f2'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='fda39aa9' size-in-bits='64' id='8102f025'/>
    <function-decl name='gsys_profiler_create' mangled-name='gsys_profiler_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_profiler_create'>
      <parameter type-id='54ac8684'/>
      <parameter type-id='182645e9'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_profiler_destroy' mangled-name='gsys_profiler_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_profiler_destroy'>
      <parameter type-id='a0ba3839'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_profiler_enable' mangled-name='gsys_profiler_enable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_profiler_enable'>
      <parameter type-id='a0ba3839'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_profiler_reset' mangled-name='gsys_profiler_reset' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_profiler_reset'>
      <parameter type-id='a0ba3839'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_profiler_begin' mangled-name='gsys_profiler_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_profiler_begin'>
      <parameter type-id='a0ba3839'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gsys_profiler_end' mangled-name='gsys_profiler_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_profiler_end'>
      <parameter type-id='a0ba3839'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gsys_profiler_list_zones' mangled-name='gsys_profiler_list_zones' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_profiler_list_zones'>
      <parameter type-id='c05a68f4'/>
      <parameter type-id='4cf927a2'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_profiler_export_text' mangled-name='gsys_profiler_export_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_profiler_export_text'>
      <parameter type-id='c05a68f4'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_profiler_export_trace' mangled-name='gsys_profiler_export_trace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_profiler_export_trace'>
      <parameter type-id='c05a68f4'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-type size-in-bits='64' id='2ea97d28'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='9c313c2d'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='fda39aa9'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/core/random.c' language='LANG_C11'>
    <class-decl name='gsys_random' size-in-bits='128' is-struct='yes' visibility='default' id='bd486403'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='state' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='stream' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_random' type-id='bd486403' id='a4219b50'/>
    <pointer-type-def type-id='a4219b50' size-in-bits='64' id='ba27d1e3'/>
    <function-decl name='gsys_random_seed' mangled-name='gsys_random_seed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_random_seed'>
      <parameter type-id='ba27d1e3'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='gsys_random_u32' mangled-name='gsys_random_u32' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_random_u32'>
      <parameter type-id='ba27d1e3'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_random_u64' mangled-name='gsys_random_u64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_random_u64'>
      <parameter type-id='ba27d1e3'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_random_below' mangled-name='gsys_random_below' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_random_below'>
      <parameter type-id='ba27d1e3'/>
      <parameter type-id='8f92235e'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_random_between' mangled-name='gsys_random_between' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_random_between'>
      <parameter type-id='ba27d1e3'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <return type-id='3ff5601b'/>
    </function-decl>
    <function-decl name='gsys_random_float' mangled-name='gsys_random_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_random_float'>
      <parameter type-id='ba27d1e3'/>
      <return type-id='a6c45d85'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/core/serial/blob.c' language='LANG_C11'>
    <class-decl name='gsys_blob_desc' size-in-bits='128' is-struct='yes' visibility='default' id='89ed19b1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_blob' type-id='1f8f1f1f' id='f5536cc8'/>
    <typedef-decl name='gsys_blob_desc' type-id='89ed19b1' id='11fcc7f0'/>
    <qualified-type-def type-id='f5536cc8' const='yes' id='b166b2f8'/>
    <pointer-type-def type-id='b166b2f8' size-in-bits='64' id='16ab8096'/>
    <qualified-type-def type-id='11fcc7f0' const='yes' id='6a7c2640'/>
    <pointer-type-def type-id='6a7c2640' size-in-bits='64' id='0b7078de'/>
    <pointer-type-def type-id='f5536cc8' size-in-bits='64' id='df3e5557'/>
    <pointer-type-def type-id='df3e5557' size-in-bits='64' id='ec2093c7'/>
    <class-decl name='gsys_blob' is-struct='yes' visibility='default' is-declaration-only='yes' id='1f8f1f1f'/>
    <function-decl name='gsys_blob_create' mangled-name='gsys_blob_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_blob_create'>
      <parameter type-id='0b7078de'/>
      <parameter type-id='ec2093c7'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_blob_destroy' mangled-name='gsys_blob_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_blob_destroy'>
      <parameter type-id='df3e5557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_blob_set' mangled-name='gsys_blob_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_blob_set'>
      <parameter type-id='df3e5557'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_blob_get' mangled-name='gsys_blob_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_blob_get'>
      <parameter type-id='16ab8096'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='90421557'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='gsys_blob_instance' mangled-name='gsys_blob_instance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_blob_instance'>
      <parameter type-id='df3e5557'/>
      <return type-id='f74cb95f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/core/serial/checkpoint.c' language='LANG_C11'>
    <class-decl name='gsys_checkpoint_desc' size-in-bits='128' is-struct='yes' visibility='default' id='ad9b610a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_part' size-in-bits='128' is-struct='yes' visibility='default' id='7e5f01c9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='instance' type-id='f74cb95f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_checkpoint' type-id='a6d7f19a' id='449304cd'/>
    <typedef-decl name='gsys_checkpoint_desc' type-id='ad9b610a' id='28e20937'/>
    <typedef-decl name='gsys_part' type-id='7e5f01c9' id='c5321dd2'/>
    <qualified-type-def type-id='449304cd' const='yes' id='2012d2fd'/>
    <pointer-type-def type-id='2012d2fd' size-in-bits='64' id='54a1e875'/>
    <qualified-type-def type-id='28e20937' const='yes' id='76940d87'/>
    <pointer-type-def type-id='76940d87' size-in-bits='64' id='58118757'/>
    <qualified-type-def type-id='c5321dd2' const='yes' id='ffcae062'/>
    <pointer-type-def type-id='ffcae062' size-in-bits='64' id='f45f1158'/>
    <pointer-type-def type-id='449304cd' size-in-bits='64' id='34003108'/>
    <pointer-type-def type-id='34003108' size-in-bits='64' id='fe4d5886'/>
    <class-decl name='gsys_checkpoint' is-struct='yes' visibility='default' is-declaration-only='yes' id='a6d7f19a'/>
    <function-decl name='gsys_checkpoint_create' mangled-name='gsys_checkpoint_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_checkpoint_create'>
      <parameter type-id='58118757'/>
      <parameter type-id='fe4d5886'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_checkpoint_destroy' mangled-name='gsys_checkpoint_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_checkpoint_destroy'>
      <parameter type-id='34003108'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_checkpoint_take' mangled-name='gsys_checkpoint_take' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_checkpoint_take'>
      <parameter type-id='34003108'/>
      <parameter type-id='f45f1158'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_checkpoint_restore' mangled-name='gsys_checkpoint_restore' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_checkpoint_restore'>
      <parameter type-id='54a1e875'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_checkpoint_memory' mangled-name='gsys_checkpoint_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_checkpoint_memory'>
      <parameter type-id='54a1e875'/>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/core/serial/snapshot.c' language='LANG_C11'>
    <class-decl name='gsys_load_desc' size-in-bits='256' is-struct='yes' visibility='default' id='a857a4f8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='source' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='dropped' type-id='42ba92a3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_load_desc' type-id='a857a4f8' id='48fa7589'/>
    <qualified-type-def type-id='48fa7589' const='yes' id='83f49d19'/>
    <pointer-type-def type-id='83f49d19' size-in-bits='64' id='ed137749'/>
    <pointer-type-def type-id='a0aaea97' size-in-bits='64' id='42ba92a3'/>
    <function-decl name='gsys_snapshot_save' mangled-name='gsys_snapshot_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_snapshot_save'>
      <parameter type-id='f45f1158'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_snapshot_hash' mangled-name='gsys_snapshot_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_snapshot_hash'>
      <parameter type-id='f45f1158'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_snapshot_load' mangled-name='gsys_snapshot_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_snapshot_load'>
      <parameter type-id='f45f1158'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='ed137749'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-type size-in-bits='64' id='a0aaea97'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/core/thread_pool.c' language='LANG_C11'>
    <class-decl name='gsys_pool_desc' size-in-bits='128' is-struct='yes' visibility='default' id='67d5ce02'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='worker_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_pool' type-id='01c506b2' id='9f961a35'/>
    <typedef-decl name='gsys_pool_desc' type-id='67d5ce02' id='ad35ab5f'/>
    <qualified-type-def type-id='9f961a35' const='yes' id='b9def885'/>
    <pointer-type-def type-id='b9def885' size-in-bits='64' id='49017b7d'/>
    <qualified-type-def type-id='ad35ab5f' const='yes' id='35c9038f'/>
    <pointer-type-def type-id='35c9038f' size-in-bits='64' id='5070bcbf'/>
    <pointer-type-def type-id='9f961a35' size-in-bits='64' id='bd756360'/>
    <pointer-type-def type-id='bd756360' size-in-bits='64' id='89cb4d7e'/>
    <class-decl name='gsys_pool' is-struct='yes' visibility='default' is-declaration-only='yes' id='01c506b2'/>
    <function-decl name='gsys_pool_create' mangled-name='gsys_pool_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_pool_create'>
      <parameter type-id='5070bcbf'/>
      <parameter type-id='89cb4d7e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_pool_destroy' mangled-name='gsys_pool_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_pool_destroy'>
      <parameter type-id='bd756360'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_pool_jobs' mangled-name='gsys_pool_jobs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_pool_jobs'>
      <parameter type-id='49017b7d'/>
      <return type-id='dc27954f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/core/version.c' language='LANG_C11'>
    <function-decl name='gsys_version' mangled-name='gsys_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_version'>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_version_text' mangled-name='gsys_version_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_version_text'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/data/json.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='gsys_json' size-in-bits='1216' is-struct='yes' visibility='default' id='221e5b0e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='env' type-id='05a48ae2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='values' type-id='ac5ab595' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='strings' type-id='ac5ab596' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='origin' type-id='a89bfe50' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_json_desc' size-in-bits='320' is-struct='yes' visibility='default' id='06c7291e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='max_depth' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='max_bytes' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='max_values' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='source' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_json_origin' size-in-bits='192' is-struct='yes' visibility='default' id='fec0d7ad'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='source' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='key_source' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='scope' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_json_position' size-in-bits='64' is-struct='yes' visibility='default' id='02953950'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='line' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='column' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_json_value' size-in-bits='512' is-struct='yes' visibility='default' id='13842b80'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8'>
        <var-decl name='is_integer' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='16'>
        <var-decl name='has_error' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='position' type-id='b2320fb1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='key_position' type-id='b2320fb1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='key_length' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='key' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='origin' type-id='87bffd1e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='' type-id='ac5ab597' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__2' size-in-bits='128' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f72'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='capacity' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__' size-in-bits='128' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f73'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='number' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='integer' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__1' size-in-bits='128' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f74'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='11412c76' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='capacity' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='gsys_array' type-id='61846801' id='21c4d29c'/>
    <typedef-decl name='gsys_env' type-id='5c25392b' id='05a48ae2'/>
    <typedef-decl name='gsys_json' type-id='221e5b0e' id='0f0d351d'/>
    <typedef-decl name='gsys_json_desc' type-id='06c7291e' id='5da9a967'/>
    <typedef-decl name='gsys_json_origin' type-id='fec0d7ad' id='a89bfe50'/>
    <typedef-decl name='gsys_json_position' type-id='02953950' id='b2320fb1'/>
    <typedef-decl name='gsys_json_value' type-id='13842b80' id='b3163c87'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <union-decl name='__anonymous_union__2' size-in-bits='128' is-anonymous='yes' visibility='default' id='ac5ab596'>
      <data-member access='public'>
        <var-decl name='' type-id='e7f43f72' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='raw' type-id='21c4d29c' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='__anonymous_union__' size-in-bits='128' is-anonymous='yes' visibility='default' id='ac5ab597'>
      <data-member access='public'>
        <var-decl name='' type-id='e7f43f73' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='string' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='items' type-id='84bd0867' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='first_item' type-id='8f92235e' visibility='default'/>
      </data-member>
    </union-decl>
    <union-decl name='__anonymous_union__1' size-in-bits='128' is-anonymous='yes' visibility='default' id='ac5ab595'>
      <data-member access='public'>
        <var-decl name='' type-id='e7f43f74' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='raw' type-id='21c4d29c' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <qualified-type-def type-id='0f0d351d' const='yes' id='86f82cad'/>
    <pointer-type-def type-id='86f82cad' size-in-bits='64' id='ffae1885'/>
    <qualified-type-def type-id='5da9a967' const='yes' id='db66d457'/>
    <pointer-type-def type-id='db66d457' size-in-bits='64' id='dfe080c7'/>
    <qualified-type-def type-id='a89bfe50' const='yes' id='a4c23900'/>
    <pointer-type-def type-id='a4c23900' size-in-bits='64' id='87bffd1e'/>
    <qualified-type-def type-id='b3163c87' const='yes' id='06737277'/>
    <pointer-type-def type-id='06737277' size-in-bits='64' id='84bd0867'/>
    <pointer-type-def type-id='0f0d351d' size-in-bits='64' id='bdfbade4'/>
    <pointer-type-def type-id='bdfbade4' size-in-bits='64' id='e1329b4a'/>
    <pointer-type-def type-id='b3163c87' size-in-bits='64' id='11412c76'/>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <class-decl name='gsys_array' is-struct='yes' visibility='default' is-declaration-only='yes' id='61846801'/>
    <class-decl name='gsys_env' is-struct='yes' visibility='default' is-declaration-only='yes' id='5c25392b'/>
    <function-decl name='gsys_json_create' mangled-name='gsys_json_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_create'>
      <parameter type-id='dfe080c7'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='e1329b4a'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_json_destroy' mangled-name='gsys_json_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_destroy'>
      <parameter type-id='bdfbade4'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_json_root' mangled-name='gsys_json_root' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_root'>
      <parameter type-id='ffae1885'/>
      <return type-id='84bd0867'/>
    </function-decl>
    <function-decl name='gsys_json_source' mangled-name='gsys_json_source' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_source'>
      <parameter type-id='ffae1885'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_json_type' mangled-name='gsys_json_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_type'>
      <parameter type-id='84bd0867'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_json_type_text' mangled-name='gsys_json_type_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_type_text'>
      <parameter type-id='8f92235e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_json_count' mangled-name='gsys_json_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_count'>
      <parameter type-id='84bd0867'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_json_at' mangled-name='gsys_json_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_at'>
      <parameter type-id='84bd0867'/>
      <parameter type-id='8f92235e'/>
      <return type-id='84bd0867'/>
    </function-decl>
    <function-decl name='gsys_json_get' mangled-name='gsys_json_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_get'>
      <parameter type-id='84bd0867'/>
      <parameter type-id='80f4b756'/>
      <return type-id='84bd0867'/>
    </function-decl>
    <function-decl name='gsys_json_key' mangled-name='gsys_json_key' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_key'>
      <parameter type-id='84bd0867'/>
      <parameter type-id='90421557'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_json_boolean' mangled-name='gsys_json_boolean' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_boolean'>
      <parameter type-id='84bd0867'/>
      <parameter type-id='8f92235e'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_json_number' mangled-name='gsys_json_number' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_number'>
      <parameter type-id='84bd0867'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='gsys_json_integer' mangled-name='gsys_json_integer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_integer'>
      <parameter type-id='84bd0867'/>
      <parameter type-id='cb785ebf'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_json_string' mangled-name='gsys_json_string' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_string'>
      <parameter type-id='84bd0867'/>
      <parameter type-id='90421557'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_json_line' mangled-name='gsys_json_line' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_line'>
      <parameter type-id='84bd0867'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_json_column' mangled-name='gsys_json_column' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_column'>
      <parameter type-id='84bd0867'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_json_key_line' mangled-name='gsys_json_key_line' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_key_line'>
      <parameter type-id='84bd0867'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_json_key_column' mangled-name='gsys_json_key_column' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_key_column'>
      <parameter type-id='84bd0867'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_json_value_source' mangled-name='gsys_json_value_source' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_json_value_source'>
      <parameter type-id='84bd0867'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/encounter/encounter.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a0eb0f08' size-in-bits='192' id='ea00fd49'>
      <subrange length='3' type-id='f0981eec' id='56f209d2'/>
    </array-type-def>
    <class-decl name='gsys_encounter_call' size-in-bits='384' is-struct='yes' visibility='default' id='8a45f1ce'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='signal' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='state' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='key' type-id='b0900ca8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='encounter' type-id='b105bae9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='values' type-id='fabd3b0a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_encounter_desc' size-in-bits='640' is-struct='yes' visibility='default' id='d86df10b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='spawn_parameter_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='seed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bus' type-id='414c8d28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='index' type-id='d04b608e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='spawn_parameters' type-id='29a92e6c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='accept' type-id='17123ad7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='spawn' type-id='69ebf314' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='despawn' type-id='2394114d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_encounter_kind' size-in-bits='704' is-struct='yes' visibility='default' id='2f9da50c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='parameter_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='data_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='data_version' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='doc' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='parameters' type-id='29a92e6c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='states' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='signals' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='signal' type-id='601e1ed7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='migrate' type-id='4ca1f846' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_encounter_object_status' size-in-bits='768' is-struct='yes' visibility='default' id='008f8a04'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='status' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='state' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='progress' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='goal' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='group' type-id='b0900ca8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='title' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='kind' type-id='c7a716df' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='values' type-id='fabd3b0a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='reserved' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='missing' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_encounter_region_status' size-in-bits='512' is-struct='yes' visibility='default' id='e0ddb11d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='shape' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='x' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='y' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='width' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='height' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='corners' type-id='050e920b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='reserved' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_encounter_spawn' size-in-bits='448' is-struct='yes' visibility='default' id='456dd5f1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='spawner' type-id='b0900ca8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='place' type-id='ea00fd49' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='number' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='attempt' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='values' type-id='fabd3b0a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_parameter' size-in-bits='512' is-struct='yes' visibility='default' id='ade09613'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='low' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='high' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='preset' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='doc' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='domain' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='choices' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_span' size-in-bits='128' is-struct='yes' visibility='default' id='93c08314'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='stride' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_value' size-in-bits='576' is-struct='yes' visibility='default' id='14ee4e25'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='integer' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='number' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='place' type-id='ea00fd49' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='text' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='items' type-id='fabd3b0b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_encounter' type-id='05d879f1' id='de5f7ae4'/>
    <typedef-decl name='gsys_encounter_accept_fn' type-id='fde0b7a0' id='9486be22'/>
    <typedef-decl name='gsys_encounter_call' type-id='8a45f1ce' id='9ece3c25'/>
    <typedef-decl name='gsys_encounter_desc' type-id='d86df10b' id='ff5936ec'/>
    <typedef-decl name='gsys_encounter_despawn_fn' type-id='80b387f3' id='7a5ce79a'/>
    <typedef-decl name='gsys_encounter_key' type-id='9c313c2d' id='b0900ca8'/>
    <typedef-decl name='gsys_encounter_kind' type-id='2f9da50c' id='fc61017f'/>
    <typedef-decl name='gsys_encounter_migrate_fn' type-id='79798461' id='d1f48e37'/>
    <typedef-decl name='gsys_encounter_object_status' type-id='008f8a04' id='1bf4f9e5'/>
    <typedef-decl name='gsys_encounter_region_status' type-id='e0ddb11d' id='d7435ffc'/>
    <typedef-decl name='gsys_encounter_signal_fn' type-id='a7efbe1d' id='c588750a'/>
    <typedef-decl name='gsys_encounter_spawn' type-id='456dd5f1' id='826a699c'/>
    <typedef-decl name='gsys_encounter_spawn_fn' type-id='4d53637c' id='55730a19'/>
    <typedef-decl name='gsys_index' type-id='40819f28' id='d7dd08e5'/>
    <typedef-decl name='gsys_object' type-id='9c313c2d' id='18caf7dc'/>
    <typedef-decl name='gsys_parameter' type-id='ade09613' id='11c9b9be'/>
    <typedef-decl name='gsys_span' type-id='93c08314' id='050e920b'/>
    <typedef-decl name='gsys_trigger' type-id='ec3c8230' id='fede4721'/>
    <typedef-decl name='gsys_value' type-id='14ee4e25' id='1660ced4'/>
    <qualified-type-def type-id='de5f7ae4' const='yes' id='6ebe7114'/>
    <pointer-type-def type-id='6ebe7114' size-in-bits='64' id='93cc449a'/>
    <qualified-type-def type-id='9ece3c25' const='yes' id='53ea3d55'/>
    <pointer-type-def type-id='53ea3d55' size-in-bits='64' id='98beceed'/>
    <qualified-type-def type-id='ff5936ec' const='yes' id='5fee007c'/>
    <pointer-type-def type-id='5fee007c' size-in-bits='64' id='59aa8762'/>
    <qualified-type-def type-id='fc61017f' const='yes' id='5f22152f'/>
    <pointer-type-def type-id='5f22152f' size-in-bits='64' id='c7a716df'/>
    <qualified-type-def type-id='826a699c' const='yes' id='4d9b11cc'/>
    <pointer-type-def type-id='4d9b11cc' size-in-bits='64' id='111d2d12'/>
    <qualified-type-def type-id='11c9b9be' const='yes' id='cf93cb4e'/>
    <pointer-type-def type-id='cf93cb4e' size-in-bits='64' id='29a92e6c'/>
    <qualified-type-def type-id='14ee4e25' const='yes' id='20596724'/>
    <qualified-type-def type-id='1660ced4' const='yes' id='20596725'/>
    <pointer-type-def type-id='20596724' size-in-bits='64' id='fabd3b0b'/>
    <pointer-type-def type-id='20596725' size-in-bits='64' id='fabd3b0a'/>
    <pointer-type-def type-id='de5f7ae4' size-in-bits='64' id='b105bae9'/>
    <pointer-type-def type-id='b105bae9' size-in-bits='64' id='6f0500f9'/>
    <pointer-type-def type-id='9486be22' size-in-bits='64' id='17123ad7'/>
    <pointer-type-def type-id='7a5ce79a' size-in-bits='64' id='2394114d'/>
    <pointer-type-def type-id='b0900ca8' size-in-bits='64' id='9abd5429'/>
    <pointer-type-def type-id='d1f48e37' size-in-bits='64' id='4ca1f846'/>
    <pointer-type-def type-id='1bf4f9e5' size-in-bits='64' id='769c1492'/>
    <pointer-type-def type-id='d7435ffc' size-in-bits='64' id='5b6820ad'/>
    <pointer-type-def type-id='c588750a' size-in-bits='64' id='601e1ed7'/>
    <pointer-type-def type-id='826a699c' size-in-bits='64' id='e945d929'/>
    <pointer-type-def type-id='55730a19' size-in-bits='64' id='69ebf314'/>
    <pointer-type-def type-id='d7dd08e5' size-in-bits='64' id='d04b608e'/>
    <pointer-type-def type-id='18caf7dc' size-in-bits='64' id='17db816b'/>
    <pointer-type-def type-id='050e920b' size-in-bits='64' id='97d0ea92'/>
    <pointer-type-def type-id='fede4721' size-in-bits='64' id='6f9ae316'/>
    <pointer-type-def type-id='1660ced4' size-in-bits='64' id='ad211ca5'/>
    <class-decl name='gsys_bus' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e0e761b'/>
    <class-decl name='gsys_index' is-struct='yes' visibility='default' is-declaration-only='yes' id='40819f28'/>
    <class-decl name='gsys_trigger' is-struct='yes' visibility='default' is-declaration-only='yes' id='ec3c8230'/>
    <function-decl name='gsys_encounter_create' mangled-name='gsys_encounter_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_create'>
      <parameter type-id='59aa8762'/>
      <parameter type-id='6f0500f9'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_destroy' mangled-name='gsys_encounter_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_destroy'>
      <parameter type-id='b105bae9'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_reserve' mangled-name='gsys_encounter_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_reserve'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_update' mangled-name='gsys_encounter_update' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_update'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_list' mangled-name='gsys_encounter_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_list'>
      <parameter type-id='93cc449a'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='9abd5429'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_list_objectives' mangled-name='gsys_encounter_list_objectives' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_list_objectives'>
      <parameter type-id='93cc449a'/>
      <parameter type-id='9abd5429'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_object_info' mangled-name='gsys_encounter_object_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_object_info'>
      <parameter type-id='93cc449a'/>
      <parameter type-id='b0900ca8'/>
      <parameter type-id='769c1492'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_find_value' mangled-name='gsys_encounter_find_value' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_find_value'>
      <parameter type-id='93cc449a'/>
      <parameter type-id='b0900ca8'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='ad211ca5'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_region_info' mangled-name='gsys_encounter_region_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_region_info'>
      <parameter type-id='93cc449a'/>
      <parameter type-id='b0900ca8'/>
      <parameter type-id='5b6820ad'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_outcome' mangled-name='gsys_encounter_outcome' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_outcome'>
      <parameter type-id='93cc449a'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_encounter_title' mangled-name='gsys_encounter_title' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_title'>
      <parameter type-id='93cc449a'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_encounter_mission_hash' mangled-name='gsys_encounter_mission_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_mission_hash'>
      <parameter type-id='93cc449a'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_encounter_events' mangled-name='gsys_encounter_events' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_events'>
      <parameter type-id='93cc449a'/>
      <parameter type-id='97d0ea92'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_trigger' mangled-name='gsys_encounter_trigger' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_trigger'>
      <parameter type-id='b105bae9'/>
      <return type-id='6f9ae316'/>
    </function-decl>
    <function-decl name='gsys_encounter_memory' mangled-name='gsys_encounter_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_memory'>
      <parameter type-id='93cc449a'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_encounter_save' mangled-name='gsys_encounter_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_save'>
      <parameter type-id='93cc449a'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_load' mangled-name='gsys_encounter_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_load'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_hash' mangled-name='gsys_encounter_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_hash'>
      <parameter type-id='93cc449a'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_encounter_instance' mangled-name='gsys_encounter_instance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_instance'>
      <parameter type-id='b105bae9'/>
      <return type-id='f74cb95f'/>
    </function-decl>
    <class-decl name='gsys_encounter' is-struct='yes' visibility='default' is-declaration-only='yes' id='05d879f1'/>
    <function-type size-in-bits='64' id='a7efbe1d'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='98beceed'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='4d53637c'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='111d2d12'/>
      <parameter type-id='17db816b'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='80b387f3'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='18caf7dc'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='79798461'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='fde0b7a0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='e945d929'/>
      <return type-id='8f92235e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/encounter/export.c' language='LANG_C11'>
    <function-decl name='gsys_encounter_export_schema' mangled-name='gsys_encounter_export_schema' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_export_schema'>
      <parameter type-id='93cc449a'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_export_graphviz' mangled-name='gsys_encounter_export_graphviz' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_export_graphviz'>
      <parameter type-id='93cc449a'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/encounter/kinds.c' language='LANG_C11'>
    <function-decl name='gsys_encounter_define_object' mangled-name='gsys_encounter_define_object' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_define_object'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='c7a716df'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/encounter/moves.c' language='LANG_C11'>
    <class-decl name='gsys_encounter_position' size-in-bits='192' is-struct='yes' visibility='default' id='76b0b835'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='unit' type-id='18caf7dc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='x' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='y' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_encounter_position' type-id='76b0b835' id='f351b326'/>
    <qualified-type-def type-id='f351b326' const='yes' id='71f5fa76'/>
    <pointer-type-def type-id='71f5fa76' size-in-bits='64' id='c2391ed4'/>
    <function-decl name='gsys_encounter_move_many' mangled-name='gsys_encounter_move_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_move_many'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='c2391ed4'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_move' mangled-name='gsys_encounter_move' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_move'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='18caf7dc'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_list_units' mangled-name='gsys_encounter_list_units' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_list_units'>
      <parameter type-id='93cc449a'/>
      <parameter type-id='fabd3b0a'/>
      <parameter type-id='b0900ca8'/>
      <parameter type-id='17db816b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/encounter/read/read.c' language='LANG_C11'>
    <class-decl name='gsys_encounter_read_desc' size-in-bits='512' is-struct='yes' visibility='default' id='f0580d22'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='overlay_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='overlays' type-id='d617b74e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='arguments' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='open' type-id='36af27bf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='place' type-id='0d0bc8e0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='report' type-id='053788e3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_json_file' size-in-bits='192' is-struct='yes' visibility='default' id='72077ffd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='text' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='source' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_encounter_open_fn' type-id='3cfa19c1' id='3db49c5a'/>
    <typedef-decl name='gsys_encounter_place_fn' type-id='583e1264' id='4756cb9d'/>
    <typedef-decl name='gsys_encounter_read_desc' type-id='f0580d22' id='d20b7e5b'/>
    <typedef-decl name='gsys_json_file' type-id='72077ffd' id='08877280'/>
    <typedef-decl name='gsys_report_fn' type-id='d80f9ff4' id='3bec9bae'/>
    <qualified-type-def type-id='d20b7e5b' const='yes' id='638b260b'/>
    <pointer-type-def type-id='638b260b' size-in-bits='64' id='d50d05f3'/>
    <qualified-type-def type-id='08877280' const='yes' id='c694b410'/>
    <pointer-type-def type-id='c694b410' size-in-bits='64' id='d617b74e'/>
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286'/>
    <pointer-type-def type-id='3db49c5a' size-in-bits='64' id='36af27bf'/>
    <pointer-type-def type-id='4756cb9d' size-in-bits='64' id='0d0bc8e0'/>
    <pointer-type-def type-id='3bec9bae' size-in-bits='64' id='053788e3'/>
    <function-decl name='gsys_encounter_read_mission' mangled-name='gsys_encounter_read_mission' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_read_mission'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='d50d05f3'/>
      <parameter type-id='d617b74e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-type size-in-bits='64' id='3cfa19c1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='63e171df'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='583e1264'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='29a92e6c'/>
      <parameter type-id='7408d286'/>
      <return type-id='8f92235e'/>
    </function-type>
    <function-type size-in-bits='64' id='d80f9ff4'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='24f2e4cf'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/encounter/signals.c' language='LANG_C11'>
    <typedef-decl name='gsys_trigger_clock' type-id='8f92235e' id='ad581494'/>
    <function-decl name='gsys_encounter_signal' mangled-name='gsys_encounter_signal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_signal'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='b0900ca8'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_set_state' mangled-name='gsys_encounter_set_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_set_state'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='b0900ca8'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_set_progress' mangled-name='gsys_encounter_set_progress' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_set_progress'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='b0900ca8'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_wake' mangled-name='gsys_encounter_wake' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_wake'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='b0900ca8'/>
      <parameter type-id='ad581494'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/encounter/units.c' language='LANG_C11'>
    <function-decl name='gsys_encounter_remove' mangled-name='gsys_encounter_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_remove'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='18caf7dc'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_encounter_restore' mangled-name='gsys_encounter_restore' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_encounter_restore'>
      <parameter type-id='b105bae9'/>
      <parameter type-id='18caf7dc'/>
      <parameter type-id='18caf7dc'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/fsm/define.c' language='LANG_C11'>
    <class-decl name='gsys_fsm_migration' size-in-bits='384' is-struct='yes' visibility='default' id='59b72c65'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='state' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='old_version' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='old_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='point' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='old_frame' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='frame' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_fsm_row' size-in-bits='256' is-struct='yes' visibility='default' id='923b5ce9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='from' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='signal' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='to' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='guard' type-id='a6957a3d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_fsm_run' size-in-bits='512' is-struct='yes' visibility='default' id='8954e6a4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='state' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='point' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reason' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='signal' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='child' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='now' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='fsm' type-id='fb777c94' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='frame' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_fsm_state_desc' size-in-bits='640' is-struct='yes' visibility='default' id='773c73fc'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='frame_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='version' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='last_point' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='retired_points' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='handles' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='run' type-id='9d8584f9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='exit' type-id='e99987ce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='migrate' type-id='8b5ec4c5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='reserved' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_fsm' type-id='d1f1ff8e' id='add5e22f'/>
    <typedef-decl name='gsys_fsm_exit_fn' type-id='91685320' id='4288bc6d'/>
    <typedef-decl name='gsys_fsm_guard_fn' type-id='b7eff38c' id='2bc14eb2'/>
    <typedef-decl name='gsys_fsm_migrate_fn' type-id='ebe69abb' id='97ff5baa'/>
    <typedef-decl name='gsys_fsm_migration' type-id='59b72c65' id='d6a985e4'/>
    <typedef-decl name='gsys_fsm_row' type-id='923b5ce9' id='6faea0f4'/>
    <typedef-decl name='gsys_fsm_run' type-id='8954e6a4' id='58c814a5'/>
    <typedef-decl name='gsys_fsm_state_desc' type-id='773c73fc' id='b23c496f'/>
    <typedef-decl name='gsys_fsm_state_fn' type-id='b7eff38d' id='a03c03e2'/>
    <typedef-decl name='gsys_fsm_step' type-id='9c313c2d' id='b1951cf2'/>
    <qualified-type-def type-id='add5e22f' const='yes' id='61166f1f'/>
    <pointer-type-def type-id='61166f1f' size-in-bits='64' id='0b51106f'/>
    <qualified-type-def type-id='6faea0f4' const='yes' id='29979104'/>
    <pointer-type-def type-id='29979104' size-in-bits='64' id='a7998b6a'/>
    <qualified-type-def type-id='58c814a5' const='yes' id='325ff235'/>
    <pointer-type-def type-id='325ff235' size-in-bits='64' id='6c0a26cd'/>
    <qualified-type-def type-id='b23c496f' const='yes' id='5f3932bf'/>
    <pointer-type-def type-id='5f3932bf' size-in-bits='64' id='7c0aa08f'/>
    <pointer-type-def type-id='add5e22f' size-in-bits='64' id='fb777c94'/>
    <pointer-type-def type-id='4288bc6d' size-in-bits='64' id='e99987ce'/>
    <pointer-type-def type-id='2bc14eb2' size-in-bits='64' id='a6957a3d'/>
    <pointer-type-def type-id='97ff5baa' size-in-bits='64' id='8b5ec4c5'/>
    <pointer-type-def type-id='d6a985e4' size-in-bits='64' id='052128e5'/>
    <pointer-type-def type-id='a03c03e2' size-in-bits='64' id='9d8584f9'/>
    <function-decl name='gsys_fsm_define_state' mangled-name='gsys_fsm_define_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_define_state'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='7c0aa08f'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_define_signal' mangled-name='gsys_fsm_define_signal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_define_signal'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='80f4b756'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_find_state' mangled-name='gsys_fsm_find_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_find_state'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_find_signal' mangled-name='gsys_fsm_find_signal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_find_signal'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_state_name' mangled-name='gsys_fsm_state_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_state_name'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_fsm_signal_name' mangled-name='gsys_fsm_signal_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_signal_name'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_fsm_define_rows' mangled-name='gsys_fsm_define_rows' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_define_rows'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='a7998b6a'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <class-decl name='gsys_fsm' is-struct='yes' visibility='default' is-declaration-only='yes' id='d1f1ff8e'/>
    <function-type size-in-bits='64' id='ebe69abb'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='052128e5'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='b7eff38c'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='6c0a26cd'/>
      <return type-id='8f92235e'/>
    </function-type>
    <function-type size-in-bits='64' id='b7eff38d'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='6c0a26cd'/>
      <return type-id='b1951cf2'/>
    </function-type>
    <function-type size-in-bits='64' id='91685320'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='6c0a26cd'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/fsm/explain.c' language='LANG_C11'>
    <class-decl name='gsys_fsm_entry' size-in-bits='704' is-struct='yes' visibility='default' id='db4a33dd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='order' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='depth' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='state' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='point' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='waits' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='timed' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='ticks_left' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='signal_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='signals' type-id='2f8b211b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='machine' type-id='1292006c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='frame' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_fsm_machine_status' size-in-bits='256' is-struct='yes' visibility='default' id='ecf4f897'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='state' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='inner_state' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='orders' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='paused' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='held_signals' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_fsm_entry' type-id='db4a33dd' id='a239bbe4'/>
    <typedef-decl name='gsys_fsm_machine_status' type-id='ecf4f897' id='1f785a80'/>
    <typedef-decl name='gsys_machine' type-id='9c313c2d' id='1292006c'/>
    <array-type-def dimensions='1' type-id='8f92235e' size-in-bits='256' id='2f8b211b'>
      <subrange length='8' type-id='f0981eec' id='56e0c0b1'/>
    </array-type-def>
    <pointer-type-def type-id='a239bbe4' size-in-bits='64' id='f4d7d00d'/>
    <pointer-type-def type-id='1f785a80' size-in-bits='64' id='57e2edff'/>
    <pointer-type-def type-id='1292006c' size-in-bits='64' id='f0d517e9'/>
    <function-decl name='gsys_fsm_state' mangled-name='gsys_fsm_state' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_state'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='1292006c'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_fsm_list' mangled-name='gsys_fsm_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_list'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='f0d517e9'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_machine_info' mangled-name='gsys_fsm_machine_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_machine_info'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='1292006c'/>
      <parameter type-id='57e2edff'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_explain' mangled-name='gsys_fsm_explain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_explain'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='1292006c'/>
      <parameter type-id='f4d7d00d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_explain_text' mangled-name='gsys_fsm_explain_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_explain_text'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='1292006c'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_export_graphviz' mangled-name='gsys_fsm_export_graphviz' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_export_graphviz'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/fsm/fsm.c' language='LANG_C11'>
    <class-decl name='gsys_fsm_desc' size-in-bits='192' is-struct='yes' visibility='default' id='f71cf69e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='chain_limit' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_fsm_trace' size-in-bits='512' is-struct='yes' visibility='default' id='71c03c48'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='state' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='to' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='depth' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reason' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='signal' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='value' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='now' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='machine' type-id='1292006c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_fsm_desc' type-id='f71cf69e' id='85872be1'/>
    <typedef-decl name='gsys_fsm_trace' type-id='71c03c48' id='51eaec99'/>
    <typedef-decl name='gsys_fsm_trace_fn' type-id='6b0c4134' id='139a3496'/>
    <qualified-type-def type-id='85872be1' const='yes' id='2b2f09b1'/>
    <pointer-type-def type-id='2b2f09b1' size-in-bits='64' id='960c1f01'/>
    <qualified-type-def type-id='51eaec99' const='yes' id='77b51529'/>
    <pointer-type-def type-id='77b51529' size-in-bits='64' id='751013b9'/>
    <pointer-type-def type-id='fb777c94' size-in-bits='64' id='9b195f1a'/>
    <pointer-type-def type-id='139a3496' size-in-bits='64' id='6e954765'/>
    <function-decl name='gsys_fsm_create' mangled-name='gsys_fsm_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_create'>
      <parameter type-id='960c1f01'/>
      <parameter type-id='9b195f1a'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_destroy' mangled-name='gsys_fsm_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_destroy'>
      <parameter type-id='fb777c94'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_reserve' mangled-name='gsys_fsm_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_reserve'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_memory' mangled-name='gsys_fsm_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_memory'>
      <parameter type-id='0b51106f'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_fsm_now' mangled-name='gsys_fsm_now' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_now'>
      <parameter type-id='0b51106f'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_fsm_events' mangled-name='gsys_fsm_events' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_events'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='97d0ea92'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_set_trace' mangled-name='gsys_fsm_set_trace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_set_trace'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='6e954765'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_save' mangled-name='gsys_fsm_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_save'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_load' mangled-name='gsys_fsm_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_load'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_hash' mangled-name='gsys_fsm_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_hash'>
      <parameter type-id='0b51106f'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_fsm_instance' mangled-name='gsys_fsm_instance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_instance'>
      <parameter type-id='fb777c94'/>
      <return type-id='f74cb95f'/>
    </function-decl>
    <function-type size-in-bits='64' id='6b0c4134'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='751013b9'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/fsm/machines.c' language='LANG_C11'>
    <qualified-type-def type-id='1292006c' const='yes' id='2fba777c'/>
    <pointer-type-def type-id='2fba777c' size-in-bits='64' id='7889dc62'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <function-decl name='gsys_fsm_add_many' mangled-name='gsys_fsm_add_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_add_many'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='f0d517e9'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_stop_many' mangled-name='gsys_fsm_stop_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_stop_many'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='7889dc62'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_remove_many' mangled-name='gsys_fsm_remove_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_remove_many'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='7889dc62'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_order_many' mangled-name='gsys_fsm_order_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_order_many'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='7889dc62'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_signal_many' mangled-name='gsys_fsm_signal_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_signal_many'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='7889dc62'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_pause_many' mangled-name='gsys_fsm_pause_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_pause_many'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='7889dc62'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_resume_many' mangled-name='gsys_fsm_resume_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_resume_many'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='7889dc62'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_add' mangled-name='gsys_fsm_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_add'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='f0d517e9'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_stop' mangled-name='gsys_fsm_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_stop'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='1292006c'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_remove' mangled-name='gsys_fsm_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_remove'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='1292006c'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_order' mangled-name='gsys_fsm_order' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_order'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='1292006c'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_signal' mangled-name='gsys_fsm_signal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_signal'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='1292006c'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_pause' mangled-name='gsys_fsm_pause' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_pause'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='1292006c'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_resume' mangled-name='gsys_fsm_resume' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_resume'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='1292006c'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/fsm/parcel.c' language='LANG_C11'>
    <class-decl name='gsys_import_desc' size-in-bits='320' is-struct='yes' visibility='default' id='b4f4f23b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='source' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='ids' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='left_behind' type-id='2ad4acc1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_reference' size-in-bits='256' is-struct='yes' visibility='default' id='4c604461'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='item' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='kind' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_import_desc' type-id='b4f4f23b' id='33c3cc5e'/>
    <typedef-decl name='gsys_reference' type-id='4c604461' id='bd405dec'/>
    <qualified-type-def type-id='33c3cc5e' const='yes' id='e7676e4e'/>
    <pointer-type-def type-id='e7676e4e' size-in-bits='64' id='abd2c76c'/>
    <qualified-type-def type-id='bd405dec' const='yes' id='39a32bbc'/>
    <pointer-type-def type-id='39a32bbc' size-in-bits='64' id='51dd9d22'/>
    <pointer-type-def type-id='e34d10bd' size-in-bits='64' id='2ad4acc1'/>
    <function-decl name='gsys_fsm_export' mangled-name='gsys_fsm_export' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_export'>
      <parameter type-id='0b51106f'/>
      <parameter type-id='7889dc62'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_import' mangled-name='gsys_fsm_import' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_import'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='abd2c76c'/>
      <parameter type-id='f0d517e9'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-type size-in-bits='64' id='e34d10bd'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='51dd9d22'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/fsm/steps.c' language='LANG_C11'>
    <qualified-type-def type-id='8f92235e' const='yes' id='b9930aae'/>
    <pointer-type-def type-id='b9930aae' size-in-bits='64' id='a6798dcc'/>
    <function-decl name='gsys_fsm_wait' mangled-name='gsys_fsm_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_wait'>
      <parameter type-id='6c0a26cd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='b1951cf2'/>
    </function-decl>
    <function-decl name='gsys_fsm_wait_signals' mangled-name='gsys_fsm_wait_signals' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_wait_signals'>
      <parameter type-id='6c0a26cd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='8f92235e'/>
      <return type-id='b1951cf2'/>
    </function-decl>
    <function-decl name='gsys_fsm_wait_machine' mangled-name='gsys_fsm_wait_machine' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_wait_machine'>
      <parameter type-id='6c0a26cd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='1292006c'/>
      <return type-id='b1951cf2'/>
    </function-decl>
    <function-decl name='gsys_fsm_wait_all' mangled-name='gsys_fsm_wait_all' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_wait_all'>
      <parameter type-id='6c0a26cd'/>
      <parameter type-id='8f92235e'/>
      <return type-id='b1951cf2'/>
    </function-decl>
    <function-decl name='gsys_fsm_wait_first' mangled-name='gsys_fsm_wait_first' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_wait_first'>
      <parameter type-id='6c0a26cd'/>
      <parameter type-id='8f92235e'/>
      <return type-id='b1951cf2'/>
    </function-decl>
    <function-decl name='gsys_fsm_finish' mangled-name='gsys_fsm_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_finish'>
      <parameter type-id='6c0a26cd'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='b1951cf2'/>
    </function-decl>
    <function-decl name='gsys_fsm_goto' mangled-name='gsys_fsm_goto' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_goto'>
      <parameter type-id='6c0a26cd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='b1951cf2'/>
    </function-decl>
    <function-decl name='gsys_fsm_spawn' mangled-name='gsys_fsm_spawn' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_spawn'>
      <parameter type-id='6c0a26cd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_timeout' mangled-name='gsys_fsm_timeout' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_timeout'>
      <parameter type-id='6c0a26cd'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_fsm_result' mangled-name='gsys_fsm_result' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_result'>
      <parameter type-id='6c0a26cd'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_fsm_self' mangled-name='gsys_fsm_self' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_self'>
      <parameter type-id='6c0a26cd'/>
      <return type-id='1292006c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/fsm/update.c' language='LANG_C11'>
    <function-decl name='gsys_fsm_update' mangled-name='gsys_fsm_update' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_fsm_update'>
      <parameter type-id='fb777c94'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/cells.c' language='LANG_C11'>
    <class-decl name='gsys_grid_cell' size-in-bits='64' is-struct='yes' visibility='default' id='9e41b1d1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='x' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='y' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_grid_reader' size-in-bits='640' is-struct='yes' visibility='default' id='c53fc452'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='grid' type-id='2a755c0b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='entries' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='columns' type-id='a6798dcc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='rows' type-id='a6798dcc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='x0' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='y0' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='width_by_type' type-id='2f73c7cc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='height' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='edge' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='layer' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_grid_rect' size-in-bits='128' is-struct='yes' visibility='default' id='90a9f37b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='x0' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='y0' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='x1' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='y1' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_grid' type-id='3b2f7fbc' id='dff99333'/>
    <typedef-decl name='gsys_grid_cell' type-id='9e41b1d1' id='15b1cf78'/>
    <typedef-decl name='gsys_grid_reader' type-id='c53fc452' id='8a17df4f'/>
    <typedef-decl name='gsys_grid_rect' type-id='90a9f37b' id='10e554f2'/>
    <array-type-def dimensions='1' type-id='8f92235e' size-in-bits='224' id='2f73c7cc'>
      <subrange length='7' type-id='f0981eec' id='16fc326e'/>
    </array-type-def>
    <qualified-type-def type-id='dff99333' const='yes' id='3f35a683'/>
    <pointer-type-def type-id='3f35a683' size-in-bits='64' id='2a755c0b'/>
    <qualified-type-def type-id='15b1cf78' const='yes' id='fb759348'/>
    <pointer-type-def type-id='fb759348' size-in-bits='64' id='3c170346'/>
    <qualified-type-def type-id='8a17df4f' const='yes' id='f3f828df'/>
    <pointer-type-def type-id='f3f828df' size-in-bits='64' id='04a879af'/>
    <pointer-type-def type-id='04a879af' size-in-bits='64' id='da374c5f'/>
    <qualified-type-def type-id='10e554f2' const='yes' id='59512e82'/>
    <pointer-type-def type-id='59512e82' size-in-bits='64' id='42cc7278'/>
    <pointer-type-def type-id='a6c45d85' size-in-bits='64' id='361f7a7d'/>
    <function-decl name='gsys_grid_get' mangled-name='gsys_grid_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_get'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='cb785ebf'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_get_float' mangled-name='gsys_grid_get_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_get_float'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='361f7a7d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_get_reader' mangled-name='gsys_grid_get_reader' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_get_reader'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='da374c5f'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_locate' mangled-name='gsys_grid_locate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_locate'>
      <parameter type-id='04a879af'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='gsys_grid_get_many' mangled-name='gsys_grid_get_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_get_many'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3c170346'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_copy_out' mangled-name='gsys_grid_copy_out' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_copy_out'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='42cc7278'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <class-decl name='gsys_grid' is-struct='yes' visibility='default' is-declaration-only='yes' id='3b2f7fbc'/>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/chunks.c' language='LANG_C11'>
    <pointer-type-def type-id='15b1cf78' size-in-bits='64' id='b7de4cf9'/>
    <function-decl name='gsys_grid_is_loaded' mangled-name='gsys_grid_is_loaded' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_is_loaded'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_grid_is_leaving' mangled-name='gsys_grid_is_leaving' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_is_leaving'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_grid_list_chunks' mangled-name='gsys_grid_list_chunks' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_list_chunks'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='b7de4cf9'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_view_chunk' mangled-name='gsys_grid_view_chunk' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_view_chunk'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='97d0ea92'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_get_data' mangled-name='gsys_grid_get_data' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_get_data'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='63e171df'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/edit.c' language='LANG_C11'>
    <pointer-type-def type-id='dff99333' size-in-bits='64' id='10aa0dfa'/>
    <function-decl name='gsys_grid_fill' mangled-name='gsys_grid_fill' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_fill'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='42cc7278'/>
      <parameter type-id='9da381c4'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_fill_float' mangled-name='gsys_grid_fill_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_fill_float'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='42cc7278'/>
      <parameter type-id='a6c45d85'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_copy_in' mangled-name='gsys_grid_copy_in' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_copy_in'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='42cc7278'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_set' mangled-name='gsys_grid_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_set'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='9da381c4'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_set_float' mangled-name='gsys_grid_set_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_set_float'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='a6c45d85'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_edit_chunk' mangled-name='gsys_grid_edit_chunk' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_edit_chunk'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='63e171df'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_set_data' mangled-name='gsys_grid_set_data' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_set_data'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/grid.c' language='LANG_C11'>
    <class-decl name='gsys_grid_desc' size-in-bits='832' is-struct='yes' visibility='default' id='6ebb77e4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='chunk_edge' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='chunks_per_tick' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='lockstep_delay' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='memory_limit' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='cell_size' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='origin_x' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='origin_y' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='bounds' type-id='42cc7278' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='store' type-id='1300371d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='runner' type-id='d4622d5c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='generate' type-id='73fd0c8b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_grid_record' size-in-bits='192' is-struct='yes' visibility='default' id='05cc8ba8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='key' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_grid_runner' size-in-bits='256' is-struct='yes' visibility='default' id='cdd1ae4f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='submit' type-id='a2aaae84' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='complete' type-id='1c7fc618' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_grid_status' size-in-bits='512' is-struct='yes' visibility='default' id='ede0e69b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='chunk_edge' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='layer_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='loaded_chunks' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='unstored_chunks' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='missing_chunks' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bounds' type-id='10e554f2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='charged_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='sight_tests' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='continues_store' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_grid_store' size-in-bits='256' is-struct='yes' visibility='default' id='4d480b92'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='read' type-id='27817b86' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='write' type-id='eb1bb752' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_grid_desc' type-id='6ebb77e4' id='3f7040a5'/>
    <typedef-decl name='gsys_grid_generate_fn' type-id='43e5c774' id='99438128'/>
    <typedef-decl name='gsys_grid_record' type-id='05cc8ba8' id='259b0d31'/>
    <typedef-decl name='gsys_grid_runner' type-id='cdd1ae4f' id='755ca82e'/>
    <typedef-decl name='gsys_grid_status' type-id='ede0e69b' id='a69cac0e'/>
    <typedef-decl name='gsys_grid_store' type-id='4d480b92' id='8f66eb55'/>
    <typedef-decl name='gsys_grid_task_fn' type-id='c5c76c9c' id='3204c48e'/>
    <qualified-type-def type-id='3f7040a5' const='yes' id='24e45295'/>
    <pointer-type-def type-id='24e45295' size-in-bits='64' id='d26e42ad'/>
    <qualified-type-def type-id='259b0d31' const='yes' id='74e1fd41'/>
    <pointer-type-def type-id='74e1fd41' size-in-bits='64' id='6ac1ef71'/>
    <qualified-type-def type-id='755ca82e' const='yes' id='5b8de69e'/>
    <pointer-type-def type-id='5b8de69e' size-in-bits='64' id='d4622d5c'/>
    <qualified-type-def type-id='8f66eb55' const='yes' id='267112a5'/>
    <pointer-type-def type-id='267112a5' size-in-bits='64' id='1300371d'/>
    <pointer-type-def type-id='10aa0dfa' size-in-bits='64' id='0bb3be70'/>
    <pointer-type-def type-id='99438128' size-in-bits='64' id='73fd0c8b'/>
    <pointer-type-def type-id='a69cac0e' size-in-bits='64' id='3cf9267b'/>
    <pointer-type-def type-id='3204c48e' size-in-bits='64' id='77a45d05'/>
    <pointer-type-def type-id='21b2e2a8' size-in-bits='64' id='eb1bb752'/>
    <pointer-type-def type-id='56b89c74' size-in-bits='64' id='27817b86'/>
    <pointer-type-def type-id='e6a10686' size-in-bits='64' id='1c7fc618'/>
    <pointer-type-def type-id='5298ce12' size-in-bits='64' id='a2aaae84'/>
    <qualified-type-def type-id='eaa32e2f' const='yes' id='83be723c'/>
    <pointer-type-def type-id='83be723c' size-in-bits='64' id='7acd98a2'/>
    <function-decl name='gsys_grid_create' mangled-name='gsys_grid_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_create'>
      <parameter type-id='d26e42ad'/>
      <parameter type-id='0bb3be70'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_destroy' mangled-name='gsys_grid_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_destroy'>
      <parameter type-id='10aa0dfa'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_discard' mangled-name='gsys_grid_discard' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_discard'>
      <parameter type-id='10aa0dfa'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_reserve' mangled-name='gsys_grid_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_reserve'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_memory' mangled-name='gsys_grid_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_memory'>
      <parameter type-id='2a755c0b'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_grid_info' mangled-name='gsys_grid_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_info'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='3cf9267b'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_update' mangled-name='gsys_grid_update' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_update'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_events' mangled-name='gsys_grid_events' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_events'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='97d0ea92'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-type size-in-bits='64' id='21b2e2a8'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='6ac1ef71'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='43e5c774'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='7acd98a2'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='56b89c74'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='e6a10686'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <return type-id='8f92235e'/>
    </function-type>
    <function-type size-in-bits='64' id='5298ce12'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='77a45d05'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/layers.c' language='LANG_C11'>
    <class-decl name='gsys_grid_layer_status' size-in-bits='2176' is-struct='yes' visibility='default' id='9acd5a51'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='default_value' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='d1617432' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_grid_layer_status' type-id='9acd5a51' id='1978baf4'/>
    <pointer-type-def type-id='1978baf4' size-in-bits='64' id='764900a9'/>
    <function-decl name='gsys_grid_define_layer' mangled-name='gsys_grid_define_layer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_define_layer'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_find_layer' mangled-name='gsys_grid_find_layer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_find_layer'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_layer_info' mangled-name='gsys_grid_layer_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_layer_info'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='764900a9'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/obstacles.c' language='LANG_C11'>
    <class-decl name='gsys_grid_box' size-in-bits='256' is-struct='yes' visibility='default' id='3fce4bf6'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='rect' type-id='10e554f2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='top' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_grid_box' type-id='3fce4bf6' id='50c41e2d'/>
    <typedef-decl name='gsys_grid_obstacle' type-id='9c313c2d' id='99e7f025'/>
    <qualified-type-def type-id='50c41e2d' const='yes' id='b070ea3d'/>
    <pointer-type-def type-id='b070ea3d' size-in-bits='64' id='d8c08235'/>
    <pointer-type-def type-id='50c41e2d' size-in-bits='64' id='949e0f3c'/>
    <pointer-type-def type-id='99e7f025' size-in-bits='64' id='3206943e'/>
    <function-decl name='gsys_grid_add_obstacle' mangled-name='gsys_grid_add_obstacle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_add_obstacle'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='d8c08235'/>
      <parameter type-id='3206943e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_set_obstacle' mangled-name='gsys_grid_set_obstacle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_set_obstacle'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='99e7f025'/>
      <parameter type-id='d8c08235'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_remove_obstacle' mangled-name='gsys_grid_remove_obstacle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_remove_obstacle'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='99e7f025'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_obstacle_info' mangled-name='gsys_grid_obstacle_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_obstacle_info'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='99e7f025'/>
      <parameter type-id='949e0f3c'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_list_obstacles' mangled-name='gsys_grid_list_obstacles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_list_obstacles'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='3206943e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_obstacle_at' mangled-name='gsys_grid_obstacle_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_obstacle_at'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <return type-id='99e7f025'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/outline.c' language='LANG_C11'>
    <class-decl name='gsys_grid_outline_desc' size-in-bits='320' is-struct='yes' visibility='default' id='0af86953'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='layer' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='mask_stride' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='value' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='rect' type-id='42cc7278' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='mask' type-id='9f7200cf' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_grid_vertex' size-in-bits='192' is-struct='yes' visibility='default' id='ff04ed6b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='x' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='y' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='loop' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='is_hole' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_grid_outline_desc' type-id='0af86953' id='e4ff26e2'/>
    <typedef-decl name='gsys_grid_vertex' type-id='ff04ed6b' id='e51a5a72'/>
    <qualified-type-def type-id='e4ff26e2' const='yes' id='8cf3e5f2'/>
    <pointer-type-def type-id='8cf3e5f2' size-in-bits='64' id='bbf2d308'/>
    <qualified-type-def type-id='b96825af' const='yes' id='2b61797f'/>
    <pointer-type-def type-id='2b61797f' size-in-bits='64' id='9f7200cf'/>
    <pointer-type-def type-id='e51a5a72' size-in-bits='64' id='eb96449b'/>
    <function-decl name='gsys_grid_outline' mangled-name='gsys_grid_outline' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_outline'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='bbf2d308'/>
      <parameter type-id='eb96449b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/save.c' language='LANG_C11'>
    <function-decl name='gsys_grid_save' mangled-name='gsys_grid_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_save'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_load' mangled-name='gsys_grid_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_load'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_hash' mangled-name='gsys_grid_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_hash'>
      <parameter type-id='2a755c0b'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_grid_instance' mangled-name='gsys_grid_instance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_instance'>
      <parameter type-id='10aa0dfa'/>
      <return type-id='f74cb95f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/shape.c' language='LANG_C11'>
    <function-decl name='gsys_grid_cell_at' mangled-name='gsys_grid_cell_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_cell_at'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='b7de4cf9'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_cell_centre' mangled-name='gsys_grid_cell_centre' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_cell_centre'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='7408d286'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_chunk_at' mangled-name='gsys_grid_chunk_at' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_chunk_at'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='b7de4cf9'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/sight/field_of_view.c' language='LANG_C11'>
    <class-decl name='gsys_grid_point' size-in-bits='128' is-struct='yes' visibility='default' id='00b710f5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='x' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='y' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='height' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_grid_point' type-id='00b710f5' id='3aeb469a'/>
    <qualified-type-def type-id='3aeb469a' const='yes' id='c6a7910a'/>
    <pointer-type-def type-id='c6a7910a' size-in-bits='64' id='d9c97560'/>
    <pointer-type-def type-id='b96825af' size-in-bits='64' id='ae3e8ca6'/>
    <function-decl name='gsys_grid_field_of_view' mangled-name='gsys_grid_field_of_view' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_field_of_view'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='d9c97560'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='ae3e8ca6'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/sight/line_of_sight.c' language='LANG_C11'>
    <class-decl name='gsys_grid_ray' size-in-bits='256' is-struct='yes' visibility='default' id='6f7c542b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='from' type-id='3aeb469a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='to' type-id='3aeb469a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_grid_sight' size-in-bits='96' is-struct='yes' visibility='default' id='217a1c0a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='answer' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='cell' type-id='15b1cf78' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_grid_ray' type-id='6f7c542b' id='10d9d2a0'/>
    <typedef-decl name='gsys_grid_sight' type-id='217a1c0a' id='e0418625'/>
    <qualified-type-def type-id='10d9d2a0' const='yes' id='d3af0710'/>
    <pointer-type-def type-id='d3af0710' size-in-bits='64' id='7688604e'/>
    <pointer-type-def type-id='e0418625' size-in-bits='64' id='b4f14da8'/>
    <function-decl name='gsys_grid_line_of_sight' mangled-name='gsys_grid_line_of_sight' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_line_of_sight'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='d9c97560'/>
      <parameter type-id='d9c97560'/>
      <parameter type-id='b4f14da8'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_line_of_sight_many' mangled-name='gsys_grid_line_of_sight_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_line_of_sight_many'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='7688604e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='b4f14da8'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/sight/watches.c' language='LANG_C11'>
    <class-decl name='gsys_grid_move' size-in-bits='192' is-struct='yes' visibility='default' id='b64aecd8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='marker' type-id='cc10b40e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='point' type-id='3aeb469a' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_grid_marker' type-id='9c313c2d' id='cc10b40e'/>
    <typedef-decl name='gsys_grid_move' type-id='b64aecd8' id='8433fd11'/>
    <typedef-decl name='gsys_grid_watch' type-id='9c313c2d' id='5129b557'/>
    <qualified-type-def type-id='8433fd11' const='yes' id='69a80f01'/>
    <pointer-type-def type-id='69a80f01' size-in-bits='64' id='7e8fe0b1'/>
    <pointer-type-def type-id='cc10b40e' size-in-bits='64' id='0fc18e9b'/>
    <pointer-type-def type-id='5129b557' size-in-bits='64' id='45e3fcf2'/>
    <function-decl name='gsys_grid_add_watch' mangled-name='gsys_grid_add_watch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_add_watch'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='cc10b40e'/>
      <parameter type-id='cc10b40e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='45e3fcf2'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_remove_watch' mangled-name='gsys_grid_remove_watch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_remove_watch'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='5129b557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_is_sighted' mangled-name='gsys_grid_is_sighted' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_is_sighted'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='5129b557'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_grid_add_marker' mangled-name='gsys_grid_add_marker' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_add_marker'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='d9c97560'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='0fc18e9b'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_move_marker' mangled-name='gsys_grid_move_marker' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_move_marker'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='cc10b40e'/>
      <parameter type-id='d9c97560'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_move_marker_many' mangled-name='gsys_grid_move_marker_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_move_marker_many'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='7e8fe0b1'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_remove_marker' mangled-name='gsys_grid_remove_marker' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_remove_marker'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='cc10b40e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/store/export.c' language='LANG_C11'>
    <function-decl name='gsys_grid_export_revision' mangled-name='gsys_grid_export_revision' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_export_revision'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_import_revision' mangled-name='gsys_grid_import_revision' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_import_revision'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='90421557'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/store/flush.c' language='LANG_C11'>
    <function-decl name='gsys_grid_begin_flush' mangled-name='gsys_grid_begin_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_begin_flush'>
      <parameter type-id='10aa0dfa'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_flush' mangled-name='gsys_grid_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_flush'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/store/io.c' language='LANG_C11'>
    <function-decl name='gsys_grid_revision' mangled-name='gsys_grid_revision' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_revision'>
      <parameter type-id='2a755c0b'/>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/store/memory_store.c' language='LANG_C11'>
    <class-decl name='gsys_grid_memory_store_desc' size-in-bits='128' is-struct='yes' visibility='default' id='28644098'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_grid_memory_store' type-id='cbfdfc50' id='8e69ac49'/>
    <typedef-decl name='gsys_grid_memory_store_desc' type-id='28644098' id='910f4ac3'/>
    <qualified-type-def type-id='8e69ac49' const='yes' id='29394a19'/>
    <pointer-type-def type-id='29394a19' size-in-bits='64' id='182fce49'/>
    <qualified-type-def type-id='910f4ac3' const='yes' id='7235f473'/>
    <pointer-type-def type-id='7235f473' size-in-bits='64' id='23efa81b'/>
    <pointer-type-def type-id='8e69ac49' size-in-bits='64' id='ac0b70e6'/>
    <pointer-type-def type-id='ac0b70e6' size-in-bits='64' id='a2029124'/>
    <class-decl name='gsys_grid_memory_store' is-struct='yes' visibility='default' is-declaration-only='yes' id='cbfdfc50'/>
    <function-decl name='gsys_grid_memory_store_create' mangled-name='gsys_grid_memory_store_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_memory_store_create'>
      <parameter type-id='23efa81b'/>
      <parameter type-id='a2029124'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_memory_store_destroy' mangled-name='gsys_grid_memory_store_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_memory_store_destroy'>
      <parameter type-id='ac0b70e6'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_memory_store_memory' mangled-name='gsys_grid_memory_store_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_memory_store_memory'>
      <parameter type-id='182fce49'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_grid_memory_store_calls' mangled-name='gsys_grid_memory_store_calls' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_memory_store_calls'>
      <parameter type-id='182fce49'/>
      <return type-id='1300371d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/store/reclaim.c' language='LANG_C11'>
    <function-decl name='gsys_grid_list_revisions' mangled-name='gsys_grid_list_revisions' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_list_revisions'>
      <parameter type-id='2a755c0b'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_release_revisions' mangled-name='gsys_grid_release_revisions' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_release_revisions'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/store/save_refs.c' language='LANG_C11'>
    <function-decl name='gsys_grid_release_save' mangled-name='gsys_grid_release_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_release_save'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/store/thread.c' language='LANG_C11'>
    <class-decl name='gsys_grid_thread_desc' size-in-bits='128' is-struct='yes' visibility='default' id='b0a4da17'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_grid_thread' type-id='fc6a106d' id='c9d21f5c'/>
    <typedef-decl name='gsys_grid_thread_desc' type-id='b0a4da17' id='5b44d844'/>
    <qualified-type-def type-id='c9d21f5c' const='yes' id='df588bec'/>
    <pointer-type-def type-id='df588bec' size-in-bits='64' id='5e6408b2'/>
    <qualified-type-def type-id='5b44d844' const='yes' id='7decfd34'/>
    <pointer-type-def type-id='7decfd34' size-in-bits='64' id='5a12763a'/>
    <pointer-type-def type-id='c9d21f5c' size-in-bits='64' id='ddd5568d'/>
    <pointer-type-def type-id='ddd5568d' size-in-bits='64' id='ddd768e5'/>
    <class-decl name='gsys_grid_thread' is-struct='yes' visibility='default' is-declaration-only='yes' id='fc6a106d'/>
    <function-decl name='gsys_grid_thread_create' mangled-name='gsys_grid_thread_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_thread_create'>
      <parameter type-id='5a12763a'/>
      <parameter type-id='ddd768e5'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_thread_destroy' mangled-name='gsys_grid_thread_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_thread_destroy'>
      <parameter type-id='ddd5568d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_thread_runner' mangled-name='gsys_grid_thread_runner' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_thread_runner'>
      <parameter type-id='5e6408b2'/>
      <return type-id='d4622d5c'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/stream/anchors.c' language='LANG_C11'>
    <typedef-decl name='gsys_grid_focus' type-id='9c313c2d' id='cb460e0c'/>
    <typedef-decl name='gsys_grid_pin' type-id='9c313c2d' id='2f3579d3'/>
    <pointer-type-def type-id='cb460e0c' size-in-bits='64' id='df7159ff'/>
    <pointer-type-def type-id='2f3579d3' size-in-bits='64' id='5c2a74fe'/>
    <function-decl name='gsys_grid_add_focus' mangled-name='gsys_grid_add_focus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_add_focus'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='df7159ff'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_move_focus' mangled-name='gsys_grid_move_focus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_move_focus'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='cb460e0c'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_remove_focus' mangled-name='gsys_grid_remove_focus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_remove_focus'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='cb460e0c'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_add_pin' mangled-name='gsys_grid_add_pin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_add_pin'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='42cc7278'/>
      <parameter type-id='5c2a74fe'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_grid_remove_pin' mangled-name='gsys_grid_remove_pin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_remove_pin'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='2f3579d3'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/grid/stream/load_chunks.c' language='LANG_C11'>
    <function-decl name='gsys_grid_fetch' mangled-name='gsys_grid_fetch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_grid_fetch'>
      <parameter type-id='10aa0dfa'/>
      <parameter type-id='42cc7278'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/index/index.c' language='LANG_C11'>
    <class-decl name='gsys_index_desc' size-in-bits='128' is-struct='yes' visibility='default' id='110e1290'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_index_desc' type-id='110e1290' id='812f832f'/>
    <qualified-type-def type-id='d7dd08e5' const='yes' id='f343bad5'/>
    <pointer-type-def type-id='f343bad5' size-in-bits='64' id='f29f5f6d'/>
    <qualified-type-def type-id='812f832f' const='yes' id='4c1b19bf'/>
    <pointer-type-def type-id='4c1b19bf' size-in-bits='64' id='63a9458f'/>
    <pointer-type-def type-id='d04b608e' size-in-bits='64' id='8aa9222c'/>
    <function-decl name='gsys_index_create' mangled-name='gsys_index_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_create'>
      <parameter type-id='63a9458f'/>
      <parameter type-id='8aa9222c'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_destroy' mangled-name='gsys_index_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_destroy'>
      <parameter type-id='d04b608e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_memory' mangled-name='gsys_index_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_memory'>
      <parameter type-id='f29f5f6d'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_index_save' mangled-name='gsys_index_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_save'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_load' mangled-name='gsys_index_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_load'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_hash' mangled-name='gsys_index_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_hash'>
      <parameter type-id='f29f5f6d'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_index_instance' mangled-name='gsys_index_instance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_instance'>
      <parameter type-id='d04b608e'/>
      <return type-id='f74cb95f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/index/iterator.c' language='LANG_C11'>
    <class-decl name='gsys_index_iterator_desc' size-in-bits='128' is-struct='yes' visibility='default' id='be654b71'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_index_query' size-in-bits='320' is-struct='yes' visibility='default' id='e6eff793'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='all_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='any_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='none_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='all' type-id='c6f66cdd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='any' type-id='c6f66cdd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='none' type-id='c6f66cdd' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_index_iterator' type-id='3a9d3fdf' id='430c17e4'/>
    <typedef-decl name='gsys_index_iterator_desc' type-id='be654b71' id='f95fcdec'/>
    <typedef-decl name='gsys_index_query' type-id='e6eff793' id='7791a072'/>
    <typedef-decl name='gsys_tag' type-id='9c313c2d' id='b3645a75'/>
    <qualified-type-def type-id='f95fcdec' const='yes' id='c564933c'/>
    <pointer-type-def type-id='c564933c' size-in-bits='64' id='d3538ba2'/>
    <qualified-type-def type-id='7791a072' const='yes' id='35106782'/>
    <pointer-type-def type-id='35106782' size-in-bits='64' id='30d32d78'/>
    <qualified-type-def type-id='b3645a75' const='yes' id='03ca9de5'/>
    <pointer-type-def type-id='03ca9de5' size-in-bits='64' id='c6f66cdd'/>
    <pointer-type-def type-id='430c17e4' size-in-bits='64' id='a5b5df97'/>
    <pointer-type-def type-id='a5b5df97' size-in-bits='64' id='9a4f3687'/>
    <class-decl name='gsys_index_iterator' is-struct='yes' visibility='default' is-declaration-only='yes' id='3a9d3fdf'/>
    <function-decl name='gsys_index_iterator_create' mangled-name='gsys_index_iterator_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_iterator_create'>
      <parameter type-id='d3538ba2'/>
      <parameter type-id='9a4f3687'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_iterator_destroy' mangled-name='gsys_index_iterator_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_iterator_destroy'>
      <parameter type-id='a5b5df97'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_iterate' mangled-name='gsys_index_iterate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_iterate'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='30d32d78'/>
      <parameter type-id='a5b5df97'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_next' mangled-name='gsys_index_next' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_next'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='a5b5df97'/>
      <return type-id='18caf7dc'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/index/member_arrays.c' language='LANG_C11'>
    <typedef-decl name='gsys_index_watch' type-id='9c313c2d' id='b2c1958d'/>
    <qualified-type-def type-id='18caf7dc' const='yes' id='45d8eaac'/>
    <pointer-type-def type-id='45d8eaac' size-in-bits='64' id='7a7930f2'/>
    <pointer-type-def type-id='7a7930f2' size-in-bits='64' id='a4c7e408'/>
    <pointer-type-def type-id='713a56f5' size-in-bits='64' id='1dd6c10d'/>
    <function-decl name='gsys_index_members' mangled-name='gsys_index_members' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_members'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='b3645a75'/>
      <parameter type-id='a4c7e408'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_member_ids' mangled-name='gsys_index_member_ids' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_member_ids'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='b3645a75'/>
      <parameter type-id='1dd6c10d'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_watch_matches' mangled-name='gsys_index_watch_matches' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_watch_matches'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='b2c1958d'/>
      <parameter type-id='a4c7e408'/>
      <parameter type-id='1dd6c10d'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/index/objects.c' language='LANG_C11'>
    <function-decl name='gsys_index_reserve' mangled-name='gsys_index_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_reserve'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_add' mangled-name='gsys_index_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_add'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='17db816b'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_add_many' mangled-name='gsys_index_add_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_add_many'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='17db816b'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_set_name' mangled-name='gsys_index_set_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_set_name'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='18caf7dc'/>
      <parameter type-id='80f4b756'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_name' mangled-name='gsys_index_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_name'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='18caf7dc'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_index_find_object' mangled-name='gsys_index_find_object' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_find_object'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='17db816b'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_remove' mangled-name='gsys_index_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_remove'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='18caf7dc'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_remove_many' mangled-name='gsys_index_remove_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_remove_many'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='7a7930f2'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_exists' mangled-name='gsys_index_exists' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_exists'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='18caf7dc'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_index_id' mangled-name='gsys_index_id' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_id'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='18caf7dc'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_index_id_many' mangled-name='gsys_index_id_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_id_many'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='7a7930f2'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/index/parcel.c' language='LANG_C11'>
    <function-decl name='gsys_index_export' mangled-name='gsys_index_export' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_export'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='7a7930f2'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_import' mangled-name='gsys_index_import' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_import'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='abd2c76c'/>
      <parameter type-id='17db816b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/index/query.c' language='LANG_C11'>
    <function-decl name='gsys_index_matches' mangled-name='gsys_index_matches' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_matches'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='18caf7dc'/>
      <parameter type-id='30d32d78'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_index_list' mangled-name='gsys_index_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_list'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='30d32d78'/>
      <parameter type-id='17db816b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_list_ids' mangled-name='gsys_index_list_ids' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_list_ids'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='30d32d78'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_count' mangled-name='gsys_index_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_count'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='30d32d78'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_first' mangled-name='gsys_index_first' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_first'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='30d32d78'/>
      <parameter type-id='17db816b'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_pick' mangled-name='gsys_index_pick' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_pick'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='30d32d78'/>
      <parameter type-id='ba27d1e3'/>
      <parameter type-id='17db816b'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/index/search.c' language='LANG_C11'>
    <class-decl name='gsys_index_search_desc' size-in-bits='128' is-struct='yes' visibility='default' id='3d0b7853'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='query' type-id='30d32d78' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_index_search_status' size-in-bits='320' is-struct='yes' visibility='default' id='ef27015c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='done' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='scored' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='object' type-id='18caf7dc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='score' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_index_score_fn' type-id='84583f25' id='7318fe19'/>
    <typedef-decl name='gsys_index_search' type-id='9c313c2d' id='cd086a3e'/>
    <typedef-decl name='gsys_index_search_desc' type-id='3d0b7853' id='569390ee'/>
    <typedef-decl name='gsys_index_search_status' type-id='ef27015c' id='8e4b7f45'/>
    <qualified-type-def type-id='569390ee' const='yes' id='04d70f3e'/>
    <pointer-type-def type-id='04d70f3e' size-in-bits='64' id='b28cbc7c'/>
    <pointer-type-def type-id='7318fe19' size-in-bits='64' id='235da1b0'/>
    <pointer-type-def type-id='cd086a3e' size-in-bits='64' id='2d444d81'/>
    <pointer-type-def type-id='8e4b7f45' size-in-bits='64' id='7cd6f73a'/>
    <function-decl name='gsys_index_add_search' mangled-name='gsys_index_add_search' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_add_search'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='b28cbc7c'/>
      <parameter type-id='2d444d81'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_remove_search' mangled-name='gsys_index_remove_search' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_remove_search'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='cd086a3e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_step_search' mangled-name='gsys_index_step_search' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_step_search'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='cd086a3e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='235da1b0'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='7cd6f73a'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_search_info' mangled-name='gsys_index_search_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_search_info'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='cd086a3e'/>
      <parameter type-id='7cd6f73a'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-type size-in-bits='64' id='84583f25'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='18caf7dc'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='7408d286'/>
      <return type-id='8f92235e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/index/tagging.c' language='LANG_C11'>
    <pointer-type-def type-id='b3645a75' size-in-bits='64' id='801051c2'/>
    <function-decl name='gsys_index_tag' mangled-name='gsys_index_tag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_tag'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='18caf7dc'/>
      <parameter type-id='b3645a75'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_untag' mangled-name='gsys_index_untag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_untag'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='18caf7dc'/>
      <parameter type-id='b3645a75'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_tag_many' mangled-name='gsys_index_tag_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_tag_many'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='7a7930f2'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='b3645a75'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_untag_many' mangled-name='gsys_index_untag_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_untag_many'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='7a7930f2'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='b3645a75'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_has' mangled-name='gsys_index_has' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_has'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='18caf7dc'/>
      <parameter type-id='b3645a75'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_index_has_many' mangled-name='gsys_index_has_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_has_many'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='7a7930f2'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='b3645a75'/>
      <parameter type-id='ae3e8ca6'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_list_tags_of' mangled-name='gsys_index_list_tags_of' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_list_tags_of'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='18caf7dc'/>
      <parameter type-id='801051c2'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/index/tags.c' language='LANG_C11'>
    <function-decl name='gsys_index_define_tag' mangled-name='gsys_index_define_tag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_define_tag'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='801051c2'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_remove_tag' mangled-name='gsys_index_remove_tag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_remove_tag'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='b3645a75'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_find_tag' mangled-name='gsys_index_find_tag' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_find_tag'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='801051c2'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_tag_name' mangled-name='gsys_index_tag_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_tag_name'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='b3645a75'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_index_list_tags' mangled-name='gsys_index_list_tags' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_list_tags'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='801051c2'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_member_count' mangled-name='gsys_index_member_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_member_count'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='b3645a75'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_index_tag_version' mangled-name='gsys_index_tag_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_tag_version'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='b3645a75'/>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/index/watch.c' language='LANG_C11'>
    <pointer-type-def type-id='b2c1958d' size-in-bits='64' id='fcf4751e'/>
    <function-decl name='gsys_index_add_watch' mangled-name='gsys_index_add_watch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_add_watch'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='30d32d78'/>
      <parameter type-id='fcf4751e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_remove_watch' mangled-name='gsys_index_remove_watch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_remove_watch'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='b2c1958d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_update' mangled-name='gsys_index_update' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_update'>
      <parameter type-id='d04b608e'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_index_events' mangled-name='gsys_index_events' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_index_events'>
      <parameter type-id='f29f5f6d'/>
      <parameter type-id='97d0ea92'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/paths/answer.c' language='LANG_C11'>
    <class-decl name='gsys_paths_answer' size-in-bits='576' is-struct='yes' visibility='default' id='1d54696f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='status' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='is_partial' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='cost' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='area' type-id='10e554f2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='work' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='cells' type-id='3c170346' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='costs' type-id='a6798dcc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='steps' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='reserved' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_paths_answer' type-id='1d54696f' id='273cb72c'/>
    <qualified-type-def type-id='273cb72c' const='yes' id='19b3f0bc'/>
    <pointer-type-def type-id='19b3f0bc' size-in-bits='64' id='0c43bc22'/>
    <function-decl name='gsys_paths_follow' mangled-name='gsys_paths_follow' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_follow'>
      <parameter type-id='0c43bc22'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='b7de4cf9'/>
      <return type-id='8f92235e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/paths/immediate.c' language='LANG_C11'>
    <class-decl name='gsys_paths_overlay' size-in-bits='96' is-struct='yes' visibility='default' id='83ea8633'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='cell' type-id='15b1cf78' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='cost' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_paths_query' size-in-bits='960' is-struct='yes' visibility='default' id='1d9e7173'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='profile' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='from' type-id='15b1cf78' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='to' type-id='15b1cf78' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='radius' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='max_cost' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='range' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='eye_height' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='target_height' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='filter' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='layer' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='goal_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='overlay_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='544'>
        <var-decl name='group_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='value' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='goals' type-id='3c170346' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='overlay' type-id='4df52db0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='group' type-id='3c170346' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='reserved' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_paths' type-id='d05696c8' id='91103671'/>
    <typedef-decl name='gsys_paths_overlay' type-id='83ea8633' id='e670828a'/>
    <typedef-decl name='gsys_paths_query' type-id='1d9e7173' id='4c472116'/>
    <qualified-type-def type-id='e670828a' const='yes' id='9ad569ba'/>
    <pointer-type-def type-id='9ad569ba' size-in-bits='64' id='4df52db0'/>
    <qualified-type-def type-id='4c472116' const='yes' id='519b2a66'/>
    <pointer-type-def type-id='519b2a66' size-in-bits='64' id='c34395a4'/>
    <pointer-type-def type-id='91103671' size-in-bits='64' id='9770048e'/>
    <pointer-type-def type-id='273cb72c' size-in-bits='64' id='3b3354d7'/>
    <function-decl name='gsys_paths_search' mangled-name='gsys_paths_search' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_search'>
      <parameter type-id='9770048e'/>
      <parameter type-id='c34395a4'/>
      <parameter type-id='3b3354d7'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_search_many' mangled-name='gsys_paths_search_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_search_many'>
      <parameter type-id='9770048e'/>
      <parameter type-id='c34395a4'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3b3354d7'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <class-decl name='gsys_paths' is-struct='yes' visibility='default' is-declaration-only='yes' id='d05696c8'/>
  </abi-instr>
  <abi-instr address-size='64' path='src/paths/paths.c' language='LANG_C11'>
    <class-decl name='gsys_paths_desc' size-in-bits='256' is-struct='yes' visibility='default' id='2c0bc5f0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='budget' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='cache_limit' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='grid' type-id='2a755c0b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_paths_desc' type-id='2c0bc5f0' id='50aa068b'/>
    <qualified-type-def type-id='91103671' const='yes' id='3fd9fea1'/>
    <pointer-type-def type-id='3fd9fea1' size-in-bits='64' id='0f2bb4d1'/>
    <qualified-type-def type-id='50aa068b' const='yes' id='54e1ee9b'/>
    <pointer-type-def type-id='54e1ee9b' size-in-bits='64' id='50aac0a3'/>
    <pointer-type-def type-id='9770048e' size-in-bits='64' id='09574e2c'/>
    <class-decl name='gsys_grid' is-struct='yes' visibility='default' is-declaration-only='yes' id='3b2f7fbd'/>
    <function-decl name='gsys_paths_drop_caches' mangled-name='gsys_paths_drop_caches' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_drop_caches'>
      <parameter type-id='9770048e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_create' mangled-name='gsys_paths_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_create'>
      <parameter type-id='50aac0a3'/>
      <parameter type-id='09574e2c'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_destroy' mangled-name='gsys_paths_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_destroy'>
      <parameter type-id='9770048e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_memory' mangled-name='gsys_paths_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_memory'>
      <parameter type-id='0f2bb4d1'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_paths_prepare' mangled-name='gsys_paths_prepare' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_prepare'>
      <parameter type-id='9770048e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='42cc7278'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_connected' mangled-name='gsys_paths_connected' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_connected'>
      <parameter type-id='9770048e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3c170346'/>
      <parameter type-id='3c170346'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_check' mangled-name='gsys_paths_check' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_check'>
      <parameter type-id='9770048e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3c170346'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/paths/profiles.c' language='LANG_C11'>
    <class-decl name='gsys_paths_profile_desc' size-in-bits='320' is-struct='yes' visibility='default' id='43b8ceee'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='moves' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='unit_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='max_steepness' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='cost_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='layer' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='costs' type-id='9f7200cf' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_paths_filter_fn' type-id='418b2bc4' id='55bd4471'/>
    <typedef-decl name='gsys_paths_profile_desc' type-id='43b8ceee' id='b20a9579'/>
    <qualified-type-def type-id='b20a9579' const='yes' id='f1b44269'/>
    <pointer-type-def type-id='f1b44269' size-in-bits='64' id='c1c44f79'/>
    <pointer-type-def type-id='55bd4471' size-in-bits='64' id='8a2b7eca'/>
    <function-decl name='gsys_paths_define_profile' mangled-name='gsys_paths_define_profile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_define_profile'>
      <parameter type-id='9770048e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c1c44f79'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_find_profile' mangled-name='gsys_paths_find_profile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_find_profile'>
      <parameter type-id='0f2bb4d1'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_define_filter' mangled-name='gsys_paths_define_filter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_define_filter'>
      <parameter type-id='9770048e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8a2b7eca'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-type size-in-bits='64' id='418b2bc4'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <return type-id='8f92235e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/paths/request.c' language='LANG_C11'>
    <typedef-decl name='gsys_paths_request' type-id='9c313c2d' id='4cdcc147'/>
    <pointer-type-def type-id='4cdcc147' size-in-bits='64' id='551a0010'/>
    <function-decl name='gsys_paths_reserve' mangled-name='gsys_paths_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_reserve'>
      <parameter type-id='9770048e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_add_request' mangled-name='gsys_paths_add_request' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_add_request'>
      <parameter type-id='9770048e'/>
      <parameter type-id='c34395a4'/>
      <parameter type-id='551a0010'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_remove_request' mangled-name='gsys_paths_remove_request' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_remove_request'>
      <parameter type-id='9770048e'/>
      <parameter type-id='4cdcc147'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_request_info' mangled-name='gsys_paths_request_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_request_info'>
      <parameter type-id='0f2bb4d1'/>
      <parameter type-id='4cdcc147'/>
      <parameter type-id='3b3354d7'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_set_budget' mangled-name='gsys_paths_set_budget' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_set_budget'>
      <parameter type-id='9770048e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_events' mangled-name='gsys_paths_events' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_events'>
      <parameter type-id='0f2bb4d1'/>
      <parameter type-id='97d0ea92'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_update' mangled-name='gsys_paths_update' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_update'>
      <parameter type-id='9770048e'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/paths/save.c' language='LANG_C11'>
    <function-decl name='gsys_paths_save' mangled-name='gsys_paths_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_save'>
      <parameter type-id='0f2bb4d1'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_load' mangled-name='gsys_paths_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_load'>
      <parameter type-id='9770048e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_paths_hash' mangled-name='gsys_paths_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_hash'>
      <parameter type-id='0f2bb4d1'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_paths_instance' mangled-name='gsys_paths_instance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_paths_instance'>
      <parameter type-id='9770048e'/>
      <return type-id='f74cb95f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sleep/due.c' language='LANG_C11'>
    <typedef-decl name='gsys_sleep' type-id='904ec8cf' id='261b4562'/>
    <qualified-type-def type-id='261b4562' const='yes' id='371579f2'/>
    <pointer-type-def type-id='371579f2' size-in-bits='64' id='8ececf08'/>
    <function-decl name='gsys_sleep_due' mangled-name='gsys_sleep_due' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_due'>
      <parameter type-id='8ececf08'/>
      <parameter type-id='97d0ea92'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <class-decl name='gsys_sleep' is-struct='yes' visibility='default' is-declaration-only='yes' id='904ec8cf'/>
  </abi-instr>
  <abi-instr address-size='64' path='src/sleep/entities.c' language='LANG_C11'>
    <class-decl name='gsys_sleep_entity_desc' size-in-bits='384' is-struct='yes' visibility='default' id='dc75bf9d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='policy' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='range' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='layers' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='position' type-id='ea00fd49' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_sleep_entity_status' size-in-bits='704' is-struct='yes' visibility='default' id='f3a41726'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='policy' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='range' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='layers' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='awake' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='band' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='covers' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='rides' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='since' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='held_until' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='leader' type-id='a6235955' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='position' type-id='ea00fd49' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_sleep_entity_desc' type-id='dc75bf9d' id='b0a2b2e8'/>
    <typedef-decl name='gsys_sleep_entity_status' type-id='f3a41726' id='78647937'/>
    <typedef-decl name='gsys_sleeper' type-id='9c313c2d' id='a6235955'/>
    <qualified-type-def type-id='b0a2b2e8' const='yes' id='31d25638'/>
    <pointer-type-def type-id='31d25638' size-in-bits='64' id='801d7e56'/>
    <qualified-type-def type-id='a6235955' const='yes' id='42eef145'/>
    <pointer-type-def type-id='42eef145' size-in-bits='64' id='cd2611bd'/>
    <pointer-type-def type-id='261b4562' size-in-bits='64' id='c0825a27'/>
    <pointer-type-def type-id='78647937' size-in-bits='64' id='cc1b9b1c'/>
    <pointer-type-def type-id='a6235955' size-in-bits='64' id='073fbeb2'/>
    <function-decl name='gsys_sleep_add' mangled-name='gsys_sleep_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_add'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='801d7e56'/>
      <parameter type-id='073fbeb2'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_add_many' mangled-name='gsys_sleep_add_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_add_many'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='801d7e56'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='073fbeb2'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_remove' mangled-name='gsys_sleep_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_remove'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='a6235955'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_remove_many' mangled-name='gsys_sleep_remove_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_remove_many'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='cd2611bd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_set_policy' mangled-name='gsys_sleep_set_policy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_set_policy'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='a6235955'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_set_range' mangled-name='gsys_sleep_set_range' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_set_range'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='a6235955'/>
      <parameter type-id='a6c45d85'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_set_layers' mangled-name='gsys_sleep_set_layers' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_set_layers'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='a6235955'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_wake' mangled-name='gsys_sleep_wake' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_wake'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='a6235955'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_rest' mangled-name='gsys_sleep_rest' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_rest'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='a6235955'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_entity_info' mangled-name='gsys_sleep_entity_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_entity_info'>
      <parameter type-id='8ececf08'/>
      <parameter type-id='a6235955'/>
      <parameter type-id='cc1b9b1c'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_is_awake' mangled-name='gsys_sleep_is_awake' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_is_awake'>
      <parameter type-id='8ececf08'/>
      <parameter type-id='a6235955'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_sleep_count' mangled-name='gsys_sleep_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_count'>
      <parameter type-id='8ececf08'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_sleep_awake_count' mangled-name='gsys_sleep_awake_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_awake_count'>
      <parameter type-id='8ececf08'/>
      <return type-id='8f92235e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sleep/groups.c' language='LANG_C11'>
    <function-decl name='gsys_sleep_set_leader' mangled-name='gsys_sleep_set_leader' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_set_leader'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='a6235955'/>
      <parameter type-id='a6235955'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sleep/move.c' language='LANG_C11'>
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491'/>
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261'/>
    <function-decl name='gsys_sleep_move' mangled-name='gsys_sleep_move' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_move'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='a6235955'/>
      <parameter type-id='a6370261'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sleep/move_many.c' language='LANG_C11'>
    <qualified-type-def type-id='a6c45d85' const='yes' id='73f3791e'/>
    <pointer-type-def type-id='73f3791e' size-in-bits='64' id='bc47ccdc'/>
    <function-decl name='gsys_sleep_move_many' mangled-name='gsys_sleep_move_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_move_many'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='cd2611bd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='a6370261'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_move_many_float' mangled-name='gsys_sleep_move_many_float' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_move_many_float'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='cd2611bd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='bc47ccdc'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sleep/observers.c' language='LANG_C11'>
    <class-decl name='gsys_sleep_observer_desc' size-in-bits='512' is-struct='yes' visibility='default' id='21f8859a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='scale' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='radius' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='layers' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='follow' type-id='a6235955' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='position' type-id='ea00fd49' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_sleep_observer_status' size-in-bits='512' is-struct='yes' visibility='default' id='8515bad9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='scale' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='radius' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='layers' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='seen' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='follow' type-id='a6235955' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='position' type-id='ea00fd49' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_observer' type-id='9c313c2d' id='b82b7b91'/>
    <typedef-decl name='gsys_sleep_observer_desc' type-id='21f8859a' id='a41fa503'/>
    <typedef-decl name='gsys_sleep_observer_status' type-id='8515bad9' id='6e31c38c'/>
    <qualified-type-def type-id='b82b7b91' const='yes' id='cd525ac1'/>
    <pointer-type-def type-id='cd525ac1' size-in-bits='64' id='23a51ff1'/>
    <qualified-type-def type-id='a41fa503' const='yes' id='1c8b3233'/>
    <pointer-type-def type-id='1c8b3233' size-in-bits='64' id='081fdd5b'/>
    <pointer-type-def type-id='b82b7b91' size-in-bits='64' id='d40e505c'/>
    <pointer-type-def type-id='6e31c38c' size-in-bits='64' id='17ce81a1'/>
    <function-decl name='gsys_sleep_add_observer' mangled-name='gsys_sleep_add_observer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_add_observer'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='081fdd5b'/>
      <parameter type-id='d40e505c'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_remove_observer' mangled-name='gsys_sleep_remove_observer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_remove_observer'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='b82b7b91'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_move_observer' mangled-name='gsys_sleep_move_observer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_move_observer'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='b82b7b91'/>
      <parameter type-id='a6370261'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_move_observer_many' mangled-name='gsys_sleep_move_observer_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_move_observer_many'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='23a51ff1'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='a6370261'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_follow' mangled-name='gsys_sleep_follow' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_follow'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='b82b7b91'/>
      <parameter type-id='a6235955'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_set_observer_reach' mangled-name='gsys_sleep_set_observer_reach' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_set_observer_reach'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='b82b7b91'/>
      <parameter type-id='a6c45d85'/>
      <parameter type-id='a6c45d85'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_set_observer_layers' mangled-name='gsys_sleep_set_observer_layers' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_set_observer_layers'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='b82b7b91'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_observer_info' mangled-name='gsys_sleep_observer_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_observer_info'>
      <parameter type-id='8ececf08'/>
      <parameter type-id='b82b7b91'/>
      <parameter type-id='17ce81a1'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sleep/parcel.c' language='LANG_C11'>
    <function-decl name='gsys_sleep_export' mangled-name='gsys_sleep_export' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_export'>
      <parameter type-id='8ececf08'/>
      <parameter type-id='cd2611bd'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_import' mangled-name='gsys_sleep_import' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_import'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='abd2c76c'/>
      <parameter type-id='073fbeb2'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sleep/query.c' language='LANG_C11'>
    <class-decl name='gsys_sleep_hit' size-in-bits='256' is-struct='yes' visibility='default' id='903f7345'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='entity' type-id='a6235955' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='distance' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='band' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='awake' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_sleep_query' size-in-bits='512' is-struct='yes' visibility='default' id='12bf5554'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='layers' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='position' type-id='ea00fd49' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='radius' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='filter' type-id='1eab178f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_sleep_filter_fn' type-id='a82fb7c0' id='6323df2e'/>
    <typedef-decl name='gsys_sleep_hit' type-id='903f7345' id='384784d8'/>
    <typedef-decl name='gsys_sleep_query' type-id='12bf5554' id='9ac7166d'/>
    <qualified-type-def type-id='9ac7166d' const='yes' id='b65c141d'/>
    <pointer-type-def type-id='b65c141d' size-in-bits='64' id='49f3d295'/>
    <pointer-type-def type-id='6323df2e' size-in-bits='64' id='1eab178f'/>
    <pointer-type-def type-id='384784d8' size-in-bits='64' id='b3df50f5'/>
    <function-decl name='gsys_sleep_list_seen' mangled-name='gsys_sleep_list_seen' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_list_seen'>
      <parameter type-id='8ececf08'/>
      <parameter type-id='b82b7b91'/>
      <parameter type-id='b3df50f5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_list_within' mangled-name='gsys_sleep_list_within' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_list_within'>
      <parameter type-id='8ececf08'/>
      <parameter type-id='49f3d295'/>
      <parameter type-id='b3df50f5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_list_nearest' mangled-name='gsys_sleep_list_nearest' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_list_nearest'>
      <parameter type-id='8ececf08'/>
      <parameter type-id='49f3d295'/>
      <parameter type-id='b3df50f5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-type size-in-bits='64' id='a82fb7c0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a6235955'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='8f92235e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/sleep/sleep.c' language='LANG_C11'>
    <class-decl name='gsys_sleep_band' size-in-bits='64' is-struct='yes' visibility='default' id='3e9c05df'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='distance' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='interval' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_sleep_desc' size-in-bits='384' is-struct='yes' visibility='default' id='f3acec41'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='dimensions' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='range' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='leave_scale' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='least_awake' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='wake_cap' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='band_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='bands' type-id='99e23736' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_sleep_band' type-id='3e9c05df' id='02da7c08'/>
    <typedef-decl name='gsys_sleep_desc' type-id='f3acec41' id='517b7d12'/>
    <qualified-type-def type-id='02da7c08' const='yes' id='1589c598'/>
    <pointer-type-def type-id='1589c598' size-in-bits='64' id='99e23736'/>
    <qualified-type-def type-id='517b7d12' const='yes' id='a47add42'/>
    <pointer-type-def type-id='a47add42' size-in-bits='64' id='556a8ab8'/>
    <pointer-type-def type-id='c0825a27' size-in-bits='64' id='1a33c277'/>
    <function-decl name='gsys_sleep_set_wake_cap' mangled-name='gsys_sleep_set_wake_cap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_set_wake_cap'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_create' mangled-name='gsys_sleep_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_create'>
      <parameter type-id='556a8ab8'/>
      <parameter type-id='1a33c277'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_destroy' mangled-name='gsys_sleep_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_destroy'>
      <parameter type-id='c0825a27'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_reserve' mangled-name='gsys_sleep_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_reserve'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_memory' mangled-name='gsys_sleep_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_memory'>
      <parameter type-id='8ececf08'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_sleep_save' mangled-name='gsys_sleep_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_save'>
      <parameter type-id='8ececf08'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_load' mangled-name='gsys_sleep_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_load'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_hash' mangled-name='gsys_sleep_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_hash'>
      <parameter type-id='8ececf08'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_sleep_instance' mangled-name='gsys_sleep_instance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_instance'>
      <parameter type-id='c0825a27'/>
      <return type-id='f74cb95f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sleep/update.c' language='LANG_C11'>
    <function-decl name='gsys_sleep_update' mangled-name='gsys_sleep_update' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_update'>
      <parameter type-id='c0825a27'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sleep_events' mangled-name='gsys_sleep_events' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sleep_events'>
      <parameter type-id='8ececf08'/>
      <parameter type-id='97d0ea92'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sort/geometry.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a6c45d85' size-in-bits='96' id='c723f882'>
      <subrange length='3' type-id='f0981eec' id='56f209d2'/>
    </array-type-def>
    <class-decl name='gsys_sort_geometry' size-in-bits='512' is-struct='yes' visibility='default' id='9338ec91'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='vertex_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='index_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='position_stride' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='layer_stride' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bias_stride' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='positions' type-id='bc47ccdc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='indices' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='layers' type-id='1f526493' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='biases' type-id='bc47ccdc' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_sort_view' size-in-bits='256' is-struct='yes' visibility='default' id='1877ebf8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='eye' type-id='c723f882' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='direction' type-id='c723f882' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_sort' type-id='0d909718' id='44f19837'/>
    <typedef-decl name='gsys_sort_geometry' type-id='9338ec91' id='28f6a998'/>
    <typedef-decl name='gsys_sort_view' type-id='1877ebf8' id='71c17879'/>
    <qualified-type-def type-id='28f6a998' const='yes' id='1fd3d508'/>
    <pointer-type-def type-id='1fd3d508' size-in-bits='64' id='3c788486'/>
    <qualified-type-def type-id='71c17879' const='yes' id='da511d49'/>
    <pointer-type-def type-id='da511d49' size-in-bits='64' id='10b142d9'/>
    <qualified-type-def type-id='3ff5601b' const='yes' id='922df12b'/>
    <pointer-type-def type-id='922df12b' size-in-bits='64' id='1f526493'/>
    <pointer-type-def type-id='44f19837' size-in-bits='64' id='bb17c9ee'/>
    <function-decl name='gsys_sort_items' mangled-name='gsys_sort_items' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_items'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='3c788486'/>
      <parameter type-id='10b142d9'/>
      <parameter type-id='90421557'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_mesh' mangled-name='gsys_sort_mesh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_mesh'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='3c788486'/>
      <parameter type-id='10b142d9'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_write_indices' mangled-name='gsys_sort_write_indices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_write_indices'>
      <parameter type-id='3c788486'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <class-decl name='gsys_sort' is-struct='yes' visibility='default' is-declaration-only='yes' id='0d909718'/>
  </abi-instr>
  <abi-instr address-size='64' path='src/sort/keys.c' language='LANG_C11'>
    <function-decl name='gsys_sort_floats' mangled-name='gsys_sort_floats' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_floats'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='bc47ccdc'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_u32' mangled-name='gsys_sort_u32' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_u32'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_u64' mangled-name='gsys_sort_u64' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_u64'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sort/list.c' language='LANG_C11'>
    <class-decl name='gsys_sort_list_desc' size-in-bits='192' is-struct='yes' visibility='default' id='2ba87c3b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='budget' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='turn_threshold' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='move_threshold' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='hysteresis' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_sort_list_status' size-in-bits='384' is-struct='yes' visibility='default' id='0b0ec524'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='under_way' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='work' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='sorts' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='direction' type-id='c723f882' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='eye' type-id='c723f882' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_sort_list' type-id='9c313c2d' id='04528b00'/>
    <typedef-decl name='gsys_sort_list_desc' type-id='2ba87c3b' id='9a7beaa8'/>
    <typedef-decl name='gsys_sort_list_status' type-id='0b0ec524' id='57ca41f7'/>
    <qualified-type-def type-id='44f19837' const='yes' id='ba739887'/>
    <pointer-type-def type-id='ba739887' size-in-bits='64' id='30f95857'/>
    <qualified-type-def type-id='9a7beaa8' const='yes' id='b9d8ba58'/>
    <pointer-type-def type-id='b9d8ba58' size-in-bits='64' id='022d8176'/>
    <pointer-type-def type-id='04528b00' size-in-bits='64' id='d1231d49'/>
    <pointer-type-def type-id='57ca41f7' size-in-bits='64' id='5dc2ea62'/>
    <function-decl name='gsys_sort_add_list' mangled-name='gsys_sort_add_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_add_list'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='022d8176'/>
      <parameter type-id='d1231d49'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_remove_list' mangled-name='gsys_sort_remove_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_remove_list'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='04528b00'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_configure_list' mangled-name='gsys_sort_configure_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_configure_list'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='04528b00'/>
      <parameter type-id='022d8176'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_mark_changed' mangled-name='gsys_sort_mark_changed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_mark_changed'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='04528b00'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_order' mangled-name='gsys_sort_order' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_order'>
      <parameter type-id='30f95857'/>
      <parameter type-id='04528b00'/>
      <parameter type-id='90421557'/>
      <return type-id='a6798dcc'/>
    </function-decl>
    <function-decl name='gsys_sort_list_info' mangled-name='gsys_sort_list_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_list_info'>
      <parameter type-id='30f95857'/>
      <parameter type-id='04528b00'/>
      <parameter type-id='5dc2ea62'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_refresh' mangled-name='gsys_sort_refresh' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_refresh'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='04528b00'/>
      <parameter type-id='3c788486'/>
      <parameter type-id='10b142d9'/>
      <parameter type-id='90421557'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sort/save.c' language='LANG_C11'>
    <function-decl name='gsys_sort_save' mangled-name='gsys_sort_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_save'>
      <parameter type-id='30f95857'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_load' mangled-name='gsys_sort_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_load'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_hash' mangled-name='gsys_sort_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_hash'>
      <parameter type-id='30f95857'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_sort_instance' mangled-name='gsys_sort_instance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_instance'>
      <parameter type-id='bb17c9ee'/>
      <return type-id='f74cb95f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sort/sort.c' language='LANG_C11'>
    <class-decl name='gsys_sort_desc' size-in-bits='128' is-struct='yes' visibility='default' id='bfd5f720'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_sort_desc' type-id='bfd5f720' id='5f413c69'/>
    <qualified-type-def type-id='5f413c69' const='yes' id='d6912319'/>
    <pointer-type-def type-id='d6912319' size-in-bits='64' id='f97a6949'/>
    <pointer-type-def type-id='bb17c9ee' size-in-bits='64' id='4a729f8c'/>
    <function-decl name='gsys_sort_create' mangled-name='gsys_sort_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_create'>
      <parameter type-id='f97a6949'/>
      <parameter type-id='4a729f8c'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_destroy' mangled-name='gsys_sort_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_destroy'>
      <parameter type-id='bb17c9ee'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_reserve' mangled-name='gsys_sort_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_reserve'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_memory' mangled-name='gsys_sort_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_memory'>
      <parameter type-id='30f95857'/>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sort/table.c' language='LANG_C11'>
    <typedef-decl name='gsys_sort_table' type-id='0ab770df' id='11c7fabc'/>
    <qualified-type-def type-id='11c7fabc' const='yes' id='bc36f1cc'/>
    <pointer-type-def type-id='bc36f1cc' size-in-bits='64' id='307ecd12'/>
    <pointer-type-def type-id='11c7fabc' size-in-bits='64' id='994aa8a7'/>
    <pointer-type-def type-id='994aa8a7' size-in-bits='64' id='dd8755f7'/>
    <function-decl name='gsys_sort_table_destroy' mangled-name='gsys_sort_table_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_table_destroy'>
      <parameter type-id='994aa8a7'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_table_count' mangled-name='gsys_sort_table_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_table_count'>
      <parameter type-id='307ecd12'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_sort_table_memory' mangled-name='gsys_sort_table_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_table_memory'>
      <parameter type-id='307ecd12'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_sort_table_save' mangled-name='gsys_sort_table_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_table_save'>
      <parameter type-id='307ecd12'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sort_table_load' mangled-name='gsys_sort_table_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_table_load'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='dd8755f7'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <class-decl name='gsys_sort_table' is-struct='yes' visibility='default' is-declaration-only='yes' id='0ab770df'/>
  </abi-instr>
  <abi-instr address-size='64' path='src/sort/table_bake.c' language='LANG_C11'>
    <class-decl name='gsys_sort_table_desc' size-in-bits='128' is-struct='yes' visibility='default' id='7cef9e71'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='directions' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='tolerance' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_sort_table_desc' type-id='7cef9e71' id='6bfe28e4'/>
    <qualified-type-def type-id='6bfe28e4' const='yes' id='995a20d4'/>
    <pointer-type-def type-id='995a20d4' size-in-bits='64' id='66e1efda'/>
    <function-decl name='gsys_sort_table_create' mangled-name='gsys_sort_table_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_table_create'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='3c788486'/>
      <parameter type-id='66e1efda'/>
      <parameter type-id='dd8755f7'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/sort/table_follow.c' language='LANG_C11'>
    <function-decl name='gsys_sort_follow_table' mangled-name='gsys_sort_follow_table' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sort_follow_table'>
      <parameter type-id='bb17c9ee'/>
      <parameter type-id='04528b00'/>
      <parameter type-id='307ecd12'/>
      <parameter type-id='bc47ccdc'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/trace/export.c' language='LANG_C11'>
    <typedef-decl name='gsys_trace' type-id='de83d7ed' id='c6aed1fc'/>
    <qualified-type-def type-id='c6aed1fc' const='yes' id='619b5b4c'/>
    <pointer-type-def type-id='619b5b4c' size-in-bits='64' id='0d90e192'/>
    <function-decl name='gsys_trace_export_json' mangled-name='gsys_trace_export_json' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_export_json'>
      <parameter type-id='0d90e192'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trace_export_html' mangled-name='gsys_trace_export_html' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_export_html'>
      <parameter type-id='0d90e192'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <class-decl name='gsys_trace' is-struct='yes' visibility='default' is-declaration-only='yes' id='de83d7ed'/>
  </abi-instr>
  <abi-instr address-size='64' path='src/trace/record.c' language='LANG_C11'>
    <class-decl name='gsys_trace_map' size-in-bits='512' is-struct='yes' visibility='default' id='cc73c530'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='columns' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='rows' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='palette_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='x' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='y' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='width' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='height' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='cells' type-id='9f7200cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='palette' type-id='a6798dcc' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_trace_objective' size-in-bits='384' is-struct='yes' visibility='default' id='34199199'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='status' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='progress' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='goal' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='title' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='remark' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_trace_unit' size-in-bits='640' is-struct='yes' visibility='default' id='04ac8fe0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='x' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='y' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='width' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='height' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='state' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='colour' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='health' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='max_health' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='symbol' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_trace_map' type-id='cc73c530' id='e2290d15'/>
    <typedef-decl name='gsys_trace_objective' type-id='34199199' id='347e494c'/>
    <typedef-decl name='gsys_trace_unit' type-id='04ac8fe0' id='b6869833'/>
    <qualified-type-def type-id='e2290d15' const='yes' id='b2acde65'/>
    <pointer-type-def type-id='b2acde65' size-in-bits='64' id='9521f65d'/>
    <qualified-type-def type-id='347e494c' const='yes' id='e0e2c9bc'/>
    <pointer-type-def type-id='e0e2c9bc' size-in-bits='64' id='9b035722'/>
    <qualified-type-def type-id='b6869833' const='yes' id='6076f003'/>
    <pointer-type-def type-id='6076f003' size-in-bits='64' id='043c108b'/>
    <pointer-type-def type-id='c6aed1fc' size-in-bits='64' id='6c03861d'/>
    <class-decl name='gsys_profiler' is-struct='yes' visibility='default' is-declaration-only='yes' id='4ccb5b32'/>
    <function-decl name='gsys_trace_record_map' mangled-name='gsys_trace_record_map' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_record_map'>
      <parameter type-id='6c03861d'/>
      <parameter type-id='9521f65d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trace_record_unit_many' mangled-name='gsys_trace_record_unit_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_record_unit_many'>
      <parameter type-id='6c03861d'/>
      <parameter type-id='043c108b'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trace_record_unit' mangled-name='gsys_trace_record_unit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_record_unit'>
      <parameter type-id='6c03861d'/>
      <parameter type-id='043c108b'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trace_record_note' mangled-name='gsys_trace_record_note' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_record_note'>
      <parameter type-id='6c03861d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trace_record_objective' mangled-name='gsys_trace_record_objective' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_record_objective'>
      <parameter type-id='6c03861d'/>
      <parameter type-id='9b035722'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trace_record_message' mangled-name='gsys_trace_record_message' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_record_message'>
      <parameter type-id='6c03861d'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='713a56f5'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trace_record_trigger' mangled-name='gsys_trace_record_trigger' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_record_trigger'>
      <parameter type-id='6c03861d'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='80f4b756'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trace_record_profile' mangled-name='gsys_trace_record_profile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_record_profile'>
      <parameter type-id='6c03861d'/>
      <parameter type-id='c05a68f4'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/trace/trace.c' language='LANG_C11'>
    <class-decl name='gsys_trace_desc' size-in-bits='256' is-struct='yes' visibility='default' id='351c5097'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='ticks_per_second' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='max_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='title' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_trace_desc' type-id='351c5097' id='f8a6de24'/>
    <qualified-type-def type-id='f8a6de24' const='yes' id='4098fd54'/>
    <pointer-type-def type-id='4098fd54' size-in-bits='64' id='2ed70d5a'/>
    <pointer-type-def type-id='6c03861d' size-in-bits='64' id='408c4895'/>
    <function-decl name='gsys_trace_create' mangled-name='gsys_trace_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_create'>
      <parameter type-id='2ed70d5a'/>
      <parameter type-id='408c4895'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trace_destroy' mangled-name='gsys_trace_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_destroy'>
      <parameter type-id='6c03861d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trace_reserve' mangled-name='gsys_trace_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_reserve'>
      <parameter type-id='6c03861d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trace_memory' mangled-name='gsys_trace_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_memory'>
      <parameter type-id='0d90e192'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_trace_update' mangled-name='gsys_trace_update' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trace_update'>
      <parameter type-id='6c03861d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/trigger/build.c' language='LANG_C11'>
    <class-decl name='gsys_trigger_rule' size-in-bits='384' is-struct='yes' visibility='default' id='8c0e075b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='times' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='cooldown' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='message' type-id='fabd3b0a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='condition' type-id='fabd3b0a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='result' type-id='fabd3b0a' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_trigger_key' type-id='9c313c2d' id='8266ee11'/>
    <typedef-decl name='gsys_trigger_rule' type-id='8c0e075b' id='a761c36c'/>
    <qualified-type-def type-id='a761c36c' const='yes' id='9cb4409c'/>
    <pointer-type-def type-id='9cb4409c' size-in-bits='64' id='65c1de82'/>
    <pointer-type-def type-id='8266ee11' size-in-bits='64' id='46e74052'/>
    <function-decl name='gsys_trigger_add' mangled-name='gsys_trigger_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_add'>
      <parameter type-id='6f9ae316'/>
      <parameter type-id='65c1de82'/>
      <parameter type-id='46e74052'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/trigger/compile.c' language='LANG_C11'>
    <class-decl name='gsys_trigger_call' size-in-bits='384' is-struct='yes' visibility='default' id='95d0fda1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='key' type-id='8266ee11' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='random' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='sender' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='target' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='trigger' type-id='6f9ae316' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='values' type-id='fabd3b0a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_trigger_clause' size-in-bits='320' is-struct='yes' visibility='default' id='6086d8f0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='depth' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='verdict' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='key' type-id='8266ee11' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='kind' type-id='38fac772' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='values' type-id='fabd3b0a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_trigger_kind' size-in-bits='512' is-struct='yes' visibility='default' id='0e6bee6b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='parameter_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='doc' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='parameters' type-id='29a92e6c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='topic' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='condition' type-id='11848d7b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='result' type-id='470a41e1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_trigger_read_desc' size-in-bits='448' is-struct='yes' visibility='default' id='d6d408e7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='collection' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='report' type-id='053788e3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='resolve' type-id='98eee8e7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='clause' type-id='2fc68796' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='finish' type-id='b9b212f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='reserved' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_trigger_call' type-id='95d0fda1' id='c4c2fb3e'/>
    <typedef-decl name='gsys_trigger_clause' type-id='6086d8f0' id='beb7f617'/>
    <typedef-decl name='gsys_trigger_condition_fn' type-id='3b0963df' id='a5cbf524'/>
    <typedef-decl name='gsys_trigger_kind' type-id='0e6bee6b' id='6d553d3c'/>
    <typedef-decl name='gsys_trigger_read_desc' type-id='d6d408e7' id='2d99dd12'/>
    <typedef-decl name='gsys_trigger_result_fn' type-id='56556732' id='ac3c6d28'/>
    <qualified-type-def type-id='c4c2fb3e' const='yes' id='9d6bbfee'/>
    <pointer-type-def type-id='9d6bbfee' size-in-bits='64' id='949ee18c'/>
    <qualified-type-def type-id='beb7f617' const='yes' id='fe2fe387'/>
    <pointer-type-def type-id='fe2fe387' size-in-bits='64' id='d2636957'/>
    <qualified-type-def type-id='6d553d3c' const='yes' id='40490a2c'/>
    <pointer-type-def type-id='40490a2c' size-in-bits='64' id='38fac772'/>
    <qualified-type-def type-id='2d99dd12' const='yes' id='692d8a82'/>
    <pointer-type-def type-id='692d8a82' size-in-bits='64' id='3ab14678'/>
    <pointer-type-def type-id='a5cbf524' size-in-bits='64' id='11848d7b'/>
    <pointer-type-def type-id='ac3c6d28' size-in-bits='64' id='470a41e1'/>
    <pointer-type-def type-id='9efbfb11' size-in-bits='64' id='b9b212f5'/>
    <pointer-type-def type-id='0abe2ff3' size-in-bits='64' id='98eee8e7'/>
    <pointer-type-def type-id='be0bc154' size-in-bits='64' id='2fc68796'/>
    <function-decl name='gsys_trigger_read_triggers' mangled-name='gsys_trigger_read_triggers' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_read_triggers'>
      <parameter type-id='6f9ae316'/>
      <parameter type-id='3ab14678'/>
      <parameter type-id='84bd0867'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-type size-in-bits='64' id='9efbfb11'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='56556732'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='949ee18c'/>
      <return type-id='950fd5a6'/>
    </function-type>
    <function-type size-in-bits='64' id='0abe2ff3'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='29a92e6c'/>
      <parameter type-id='84bd0867'/>
      <parameter type-id='ad211ca5'/>
      <return type-id='8f92235e'/>
    </function-type>
    <function-type size-in-bits='64' id='3b0963df'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='949ee18c'/>
      <return type-id='8f92235e'/>
    </function-type>
    <function-type size-in-bits='64' id='be0bc154'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='d2636957'/>
      <parameter type-id='84bd0867'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/trigger/explain.c' language='LANG_C11'>
    <class-decl name='gsys_trigger_status' size-in-bits='448' is-struct='yes' visibility='default' id='a3590c87'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='outcome' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='enabled' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='times' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='firings' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='heard_at' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='fired_at' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='reserved' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_trigger_status' type-id='a3590c87' id='388d3804'/>
    <qualified-type-def type-id='fede4721' const='yes' id='83286551'/>
    <pointer-type-def type-id='83286551' size-in-bits='64' id='f397c0a1'/>
    <pointer-type-def type-id='beb7f617' size-in-bits='64' id='23521ac6'/>
    <pointer-type-def type-id='388d3804' size-in-bits='64' id='2f0ca8bf'/>
    <function-decl name='gsys_trigger_info' mangled-name='gsys_trigger_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_info'>
      <parameter type-id='f397c0a1'/>
      <parameter type-id='8266ee11'/>
      <parameter type-id='2f0ca8bf'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_explain' mangled-name='gsys_trigger_explain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_explain'>
      <parameter type-id='f397c0a1'/>
      <parameter type-id='8266ee11'/>
      <parameter type-id='23521ac6'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_explain_text' mangled-name='gsys_trigger_explain_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_explain_text'>
      <parameter type-id='f397c0a1'/>
      <parameter type-id='8266ee11'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/trigger/kinds.c' language='LANG_C11'>
    <function-decl name='gsys_trigger_define_message' mangled-name='gsys_trigger_define_message' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_define_message'>
      <parameter type-id='6f9ae316'/>
      <parameter type-id='38fac772'/>
      <parameter type-id='3a467660'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_define_condition' mangled-name='gsys_trigger_define_condition' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_define_condition'>
      <parameter type-id='6f9ae316'/>
      <parameter type-id='38fac772'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_define_result' mangled-name='gsys_trigger_define_result' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_define_result'>
      <parameter type-id='6f9ae316'/>
      <parameter type-id='38fac772'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/trigger/rules.c' language='LANG_C11'>
    <function-decl name='gsys_trigger_remove' mangled-name='gsys_trigger_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_remove'>
      <parameter type-id='6f9ae316'/>
      <parameter type-id='8266ee11'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_enable' mangled-name='gsys_trigger_enable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_enable'>
      <parameter type-id='6f9ae316'/>
      <parameter type-id='8266ee11'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_list' mangled-name='gsys_trigger_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_list'>
      <parameter type-id='f397c0a1'/>
      <parameter type-id='46e74052'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_definition_hash' mangled-name='gsys_trigger_definition_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_definition_hash'>
      <parameter type-id='f397c0a1'/>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/trigger/run.c' language='LANG_C11'>
    <function-decl name='gsys_trigger_test' mangled-name='gsys_trigger_test' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_test'>
      <parameter type-id='949ee18c'/>
      <parameter type-id='fabd3b0a'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='gsys_trigger_run' mangled-name='gsys_trigger_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_run'>
      <parameter type-id='949ee18c'/>
      <parameter type-id='fabd3b0a'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_update' mangled-name='gsys_trigger_update' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_update'>
      <parameter type-id='6f9ae316'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/trigger/schema.c' language='LANG_C11'>
    <function-decl name='gsys_trigger_export_schema' mangled-name='gsys_trigger_export_schema' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_export_schema'>
      <parameter type-id='f397c0a1'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/trigger/trigger.c' language='LANG_C11'>
    <class-decl name='gsys_trigger_desc' size-in-bits='512' is-struct='yes' visibility='default' id='594283b8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='seed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bus' type-id='414c8d28' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='gate' type-id='9c52f2e7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='missed' type-id='a8dcdd55' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='missed_user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_trigger_desc' type-id='594283b8' id='50c0a81b'/>
    <typedef-decl name='gsys_trigger_gate_fn' type-id='e6a10687' id='872b5f92'/>
    <typedef-decl name='gsys_trigger_missed_fn' type-id='e6a10687' id='47e4dfd8'/>
    <qualified-type-def type-id='50c0a81b' const='yes' id='e919562b'/>
    <pointer-type-def type-id='e919562b' size-in-bits='64' id='f3e26393'/>
    <pointer-type-def type-id='6f9ae316' size-in-bits='64' id='ecd3b774'/>
    <pointer-type-def type-id='ad581494' size-in-bits='64' id='06d9c7f5'/>
    <pointer-type-def type-id='872b5f92' size-in-bits='64' id='9c52f2e7'/>
    <pointer-type-def type-id='47e4dfd8' size-in-bits='64' id='a8dcdd55'/>
    <class-decl name='gsys_bus' is-struct='yes' visibility='default' is-declaration-only='yes' id='7e0e761c'/>
    <function-decl name='gsys_trigger_create' mangled-name='gsys_trigger_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_create'>
      <parameter type-id='f3e26393'/>
      <parameter type-id='ecd3b774'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_destroy' mangled-name='gsys_trigger_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_destroy'>
      <parameter type-id='6f9ae316'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_reserve' mangled-name='gsys_trigger_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_reserve'>
      <parameter type-id='6f9ae316'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_define_clock' mangled-name='gsys_trigger_define_clock' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_define_clock'>
      <parameter type-id='6f9ae316'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='06d9c7f5'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_find_clock' mangled-name='gsys_trigger_find_clock' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_find_clock'>
      <parameter type-id='f397c0a1'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='06d9c7f5'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_clock_name' mangled-name='gsys_trigger_clock_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_clock_name'>
      <parameter type-id='f397c0a1'/>
      <parameter type-id='ad581494'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_trigger_advance' mangled-name='gsys_trigger_advance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_advance'>
      <parameter type-id='6f9ae316'/>
      <parameter type-id='ad581494'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_time' mangled-name='gsys_trigger_time' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_time'>
      <parameter type-id='f397c0a1'/>
      <parameter type-id='ad581494'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_trigger_events' mangled-name='gsys_trigger_events' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_events'>
      <parameter type-id='f397c0a1'/>
      <parameter type-id='97d0ea92'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_memory' mangled-name='gsys_trigger_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_memory'>
      <parameter type-id='f397c0a1'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_trigger_save' mangled-name='gsys_trigger_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_save'>
      <parameter type-id='f397c0a1'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_load' mangled-name='gsys_trigger_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_load'>
      <parameter type-id='6f9ae316'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_trigger_hash' mangled-name='gsys_trigger_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_hash'>
      <parameter type-id='f397c0a1'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_trigger_instance' mangled-name='gsys_trigger_instance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_trigger_instance'>
      <parameter type-id='6f9ae316'/>
      <return type-id='f74cb95f'/>
    </function-decl>
    <function-type size-in-bits='64' id='e6a10687'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8266ee11'/>
      <return type-id='8f92235e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='src/utility/curve.c' language='LANG_C11'>
    <class-decl name='gsys_utility_curve' size-in-bits='384' is-struct='yes' visibility='default' id='e03bb4a8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='exponent' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='steepness' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='midpoint' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='width' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='from' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='to' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='point_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='points' type-id='30359316' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_utility_point' size-in-bits='64' is-struct='yes' visibility='default' id='870bb285'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='x' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='y' type-id='a6c45d85' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_utility_curve' type-id='e03bb4a8' id='8082e0b9'/>
    <typedef-decl name='gsys_utility_point' type-id='870bb285' id='a00aa988'/>
    <qualified-type-def type-id='8082e0b9' const='yes' id='103b9249'/>
    <pointer-type-def type-id='103b9249' size-in-bits='64' id='f0c771d9'/>
    <qualified-type-def type-id='a00aa988' const='yes' id='9ae9e678'/>
    <pointer-type-def type-id='9ae9e678' size-in-bits='64' id='30359316'/>
    <function-decl name='gsys_utility_curve_check' mangled-name='gsys_utility_curve_check' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_curve_check'>
      <parameter type-id='f0c771d9'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_curve_value_many' mangled-name='gsys_utility_curve_value_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_curve_value_many'>
      <parameter type-id='f0c771d9'/>
      <parameter type-id='bc47ccdc'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='361f7a7d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_curve_value' mangled-name='gsys_utility_curve_value' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_curve_value'>
      <parameter type-id='f0c771d9'/>
      <parameter type-id='a6c45d85'/>
      <return type-id='a6c45d85'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/utility/decide.c' language='LANG_C11'>
    <class-decl name='gsys_utility_batch' size-in-bits='256' is-struct='yes' visibility='default' id='673e418f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='table_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='agents' type-id='050e920b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='tables' type-id='48178683' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_utility_choice' size-in-bits='320' is-struct='yes' visibility='default' id='3e7b07ba'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='action' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='behaviour' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='score' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='target_row' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='target' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='previous_target' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='previous' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='changed' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_utility' type-id='540c766c' id='cf1b8cad'/>
    <typedef-decl name='gsys_utility_batch' type-id='673e418f' id='8ca6aa22'/>
    <typedef-decl name='gsys_utility_choice' type-id='3e7b07ba' id='6ad61185'/>
    <qualified-type-def type-id='050e920b' const='yes' id='fccd3d7b'/>
    <pointer-type-def type-id='fccd3d7b' size-in-bits='64' id='48178683'/>
    <qualified-type-def type-id='8ca6aa22' const='yes' id='6fcd50f2'/>
    <pointer-type-def type-id='6fcd50f2' size-in-bits='64' id='d8364408'/>
    <pointer-type-def type-id='cf1b8cad' size-in-bits='64' id='ca8c936a'/>
    <pointer-type-def type-id='6ad61185' size-in-bits='64' id='dbbf1718'/>
    <function-decl name='gsys_utility_decide_many' mangled-name='gsys_utility_decide_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_decide_many'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='d8364408'/>
      <parameter type-id='a6798dcc'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='dbbf1718'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_decide' mangled-name='gsys_utility_decide' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_decide'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='d8364408'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='dbbf1718'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <class-decl name='gsys_utility' is-struct='yes' visibility='default' is-declaration-only='yes' id='540c766c'/>
  </abi-instr>
  <abi-instr address-size='64' path='src/utility/define.c' language='LANG_C11'>
    <class-decl name='gsys_utility_action' size-in-bits='576' is-struct='yes' visibility='default' id='4af7da2b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='behaviour' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='targets' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='considerations' type-id='6d5abd90' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='consideration_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='combine' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='tier' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='weight' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='inertia' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='least_score' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='480'>
        <var-decl name='cooldown' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='reserved' type-id='337c1cdd' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_utility_brain_desc' size-in-bits='320' is-struct='yes' visibility='default' id='95a56df9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='action_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='inertia' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='least_score' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='choose' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='within' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='actions' type-id='62ddbbd2' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_utility_consideration' size-in-bits='640' is-struct='yes' visibility='default' id='d6f1c92b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='input' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='low' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='high' type-id='a6c45d85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='curve' type-id='8082e0b9' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_utility_action' type-id='4af7da2b' id='b18b44dc'/>
    <typedef-decl name='gsys_utility_brain_desc' type-id='95a56df9' id='911d2de2'/>
    <typedef-decl name='gsys_utility_consideration' type-id='d6f1c92b' id='4205560a'/>
    <array-type-def dimensions='1' type-id='8f92235e' size-in-bits='64' id='337c1cdd'>
      <subrange length='2' type-id='f0981eec' id='52efc4ef'/>
    </array-type-def>
    <qualified-type-def type-id='cf1b8cad' const='yes' id='53b6efbd'/>
    <pointer-type-def type-id='53b6efbd' size-in-bits='64' id='5ffb2ab5'/>
    <qualified-type-def type-id='b18b44dc' const='yes' id='b01c800c'/>
    <pointer-type-def type-id='b01c800c' size-in-bits='64' id='62ddbbd2'/>
    <qualified-type-def type-id='911d2de2' const='yes' id='7d66ff92'/>
    <pointer-type-def type-id='7d66ff92' size-in-bits='64' id='21248ea8'/>
    <qualified-type-def type-id='4205560a' const='yes' id='a40b061a'/>
    <pointer-type-def type-id='a40b061a' size-in-bits='64' id='6d5abd90'/>
    <pointer-type-def type-id='911d2de2' size-in-bits='64' id='a6f01891'/>
    <function-decl name='gsys_utility_define_brain' mangled-name='gsys_utility_define_brain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_define_brain'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='21248ea8'/>
      <parameter type-id='90421557'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_find_brain' mangled-name='gsys_utility_find_brain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_find_brain'>
      <parameter type-id='5ffb2ab5'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='90421557'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_describe_brain' mangled-name='gsys_utility_describe_brain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_describe_brain'>
      <parameter type-id='5ffb2ab5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='a6f01891'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_action_name' mangled-name='gsys_utility_action_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_action_name'>
      <parameter type-id='5ffb2ab5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='gsys_utility_brain_hash' mangled-name='gsys_utility_brain_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_brain_hash'>
      <parameter type-id='5ffb2ab5'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9c313c2d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/utility/explain.c' language='LANG_C11'>
    <class-decl name='gsys_utility_explanation' size-in-bits='640' is-struct='yes' visibility='default' id='415badec'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='brain' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='choice' type-id='6ad61185' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='options' type-id='050e920b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='readings' type-id='050e920b' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_utility_explanation' type-id='415badec' id='731f74e9'/>
    <qualified-type-def type-id='6ad61185' const='yes' id='769aa055'/>
    <pointer-type-def type-id='769aa055' size-in-bits='64' id='346aa7ed'/>
    <pointer-type-def type-id='731f74e9' size-in-bits='64' id='1771c55a'/>
    <function-decl name='gsys_utility_explain' mangled-name='gsys_utility_explain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_explain'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='d8364408'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='346aa7ed'/>
      <parameter type-id='1771c55a'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_explain_text' mangled-name='gsys_utility_explain_text' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_explain_text'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='d8364408'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='346aa7ed'/>
      <parameter type-id='26a90f95'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/utility/parcel.c' language='LANG_C11'>
    <typedef-decl name='gsys_utility_agent' type-id='9c313c2d' id='e2cb7303'/>
    <qualified-type-def type-id='e2cb7303' const='yes' id='1c3dd2d3'/>
    <pointer-type-def type-id='1c3dd2d3' size-in-bits='64' id='6e531dfb'/>
    <pointer-type-def type-id='e2cb7303' size-in-bits='64' id='25fe1e90'/>
    <function-decl name='gsys_utility_export' mangled-name='gsys_utility_export' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_export'>
      <parameter type-id='5ffb2ab5'/>
      <parameter type-id='6e531dfb'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_import' mangled-name='gsys_utility_import' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_import'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='abd2c76c'/>
      <parameter type-id='25fe1e90'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/utility/read.c' language='LANG_C11'>
    <class-decl name='gsys_utility_read_desc' size-in-bits='384' is-struct='yes' visibility='default' id='f4acadc3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='overlay_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='overlays' type-id='d617b74e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='report' type-id='053788e3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_utility_read_desc' type-id='f4acadc3' id='2d3e97de'/>
    <qualified-type-def type-id='2d3e97de' const='yes' id='b1092d2e'/>
    <pointer-type-def type-id='b1092d2e' size-in-bits='64' id='b571dd4c'/>
    <function-decl name='gsys_utility_read_brain' mangled-name='gsys_utility_read_brain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_read_brain'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='b571dd4c'/>
      <parameter type-id='d617b74e'/>
      <parameter type-id='90421557'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/utility/utility.c' language='LANG_C11'>
    <class-decl name='gsys_utility_agent_status' size-in-bits='256' is-struct='yes' visibility='default' id='914d4531'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='brain' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='action' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='behaviour' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='target' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_utility_desc' size-in-bits='256' is-struct='yes' visibility='default' id='42821cb4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='seed' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_utility_agent_status' type-id='914d4531' id='1ffda87e'/>
    <typedef-decl name='gsys_utility_desc' type-id='42821cb4' id='3df8f457'/>
    <qualified-type-def type-id='3df8f457' const='yes' id='c170c747'/>
    <pointer-type-def type-id='c170c747' size-in-bits='64' id='f189f097'/>
    <pointer-type-def type-id='ca8c936a' size-in-bits='64' id='1b4bcdc0'/>
    <pointer-type-def type-id='1ffda87e' size-in-bits='64' id='fc4a6d19'/>
    <function-decl name='gsys_utility_create' mangled-name='gsys_utility_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_create'>
      <parameter type-id='f189f097'/>
      <parameter type-id='1b4bcdc0'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_destroy' mangled-name='gsys_utility_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_destroy'>
      <parameter type-id='ca8c936a'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_memory' mangled-name='gsys_utility_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_memory'>
      <parameter type-id='5ffb2ab5'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_utility_update' mangled-name='gsys_utility_update' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_update'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_events' mangled-name='gsys_utility_events' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_events'>
      <parameter type-id='5ffb2ab5'/>
      <parameter type-id='97d0ea92'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_reserve' mangled-name='gsys_utility_reserve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_reserve'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_add_many' mangled-name='gsys_utility_add_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_add_many'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='25fe1e90'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_add' mangled-name='gsys_utility_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_add'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='25fe1e90'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_remove_many' mangled-name='gsys_utility_remove_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_remove_many'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='6e531dfb'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_remove' mangled-name='gsys_utility_remove' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_remove'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='e2cb7303'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_set_brain' mangled-name='gsys_utility_set_brain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_set_brain'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='e2cb7303'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_set_weight' mangled-name='gsys_utility_set_weight' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_set_weight'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='e2cb7303'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='a6c45d85'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_set_cooldown' mangled-name='gsys_utility_set_cooldown' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_set_cooldown'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='e2cb7303'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_finish' mangled-name='gsys_utility_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_finish'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='e2cb7303'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_agent_info' mangled-name='gsys_utility_agent_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_agent_info'>
      <parameter type-id='5ffb2ab5'/>
      <parameter type-id='e2cb7303'/>
      <parameter type-id='fc4a6d19'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_save' mangled-name='gsys_utility_save' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_save'>
      <parameter type-id='5ffb2ab5'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='5d6479ae'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_load' mangled-name='gsys_utility_load' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_load'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_hash' mangled-name='gsys_utility_hash' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_hash'>
      <parameter type-id='5ffb2ab5'/>
      <return type-id='9c313c2d'/>
    </function-decl>
    <function-decl name='gsys_utility_instance' mangled-name='gsys_utility_instance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_instance'>
      <parameter type-id='ca8c936a'/>
      <return type-id='f74cb95f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='src/utility/vocabulary.c' language='LANG_C11'>
    <class-decl name='gsys_utility_candidate' size-in-bits='128' is-struct='yes' visibility='default' id='32cb806e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='row' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_utility_input_desc' size-in-bits='384' is-struct='yes' visibility='default' id='16f5c6c1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='table' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='offset' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='type' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='ask' type-id='bb4d4fc2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_utility_query' size-in-bits='320' is-struct='yes' visibility='default' id='2d93c79f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='agent' type-id='e2cb7303' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='id' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='target' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='row' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='target_row' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='worker' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='gsys_utility_targets_desc' size-in-bits='256' is-struct='yes' visibility='default' id='3fa288e7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='capacity' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='list' type-id='91102658' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='gsys_utility_candidate' type-id='32cb806e' id='59b33977'/>
    <typedef-decl name='gsys_utility_input_desc' type-id='16f5c6c1' id='9e91147a'/>
    <typedef-decl name='gsys_utility_input_fn' type-id='bad36fa1' id='3b8d93df'/>
    <typedef-decl name='gsys_utility_query' type-id='2d93c79f' id='52fa0bfa'/>
    <typedef-decl name='gsys_utility_targets_desc' type-id='3fa288e7' id='7ee3e6e4'/>
    <typedef-decl name='gsys_utility_targets_fn' type-id='ded895bc' id='05c8fb79'/>
    <qualified-type-def type-id='9e91147a' const='yes' id='6568096a'/>
    <pointer-type-def type-id='6568096a' size-in-bits='64' id='e2c68fc0'/>
    <qualified-type-def type-id='52fa0bfa' const='yes' id='68af652a'/>
    <pointer-type-def type-id='68af652a' size-in-bits='64' id='cc1bff00'/>
    <qualified-type-def type-id='7ee3e6e4' const='yes' id='7eff0db4'/>
    <pointer-type-def type-id='7eff0db4' size-in-bits='64' id='89826fba'/>
    <pointer-type-def type-id='59b33977' size-in-bits='64' id='93aea374'/>
    <pointer-type-def type-id='3b8d93df' size-in-bits='64' id='bb4d4fc2'/>
    <pointer-type-def type-id='05c8fb79' size-in-bits='64' id='91102658'/>
    <function-decl name='gsys_utility_define_input' mangled-name='gsys_utility_define_input' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_define_input'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='e2c68fc0'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_define_targets' mangled-name='gsys_utility_define_targets' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_define_targets'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='89826fba'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_utility_define_behaviour' mangled-name='gsys_utility_define_behaviour' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_utility_define_behaviour'>
      <parameter type-id='ca8c936a'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-type size-in-bits='64' id='bad36fa1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='cc1bff00'/>
      <return type-id='a6c45d85'/>
    </function-type>
    <function-type size-in-bits='64' id='ded895bc'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='cc1bff00'/>
      <parameter type-id='93aea374'/>
      <parameter type-id='8f92235e'/>
      <return type-id='8f92235e'/>
    </function-type>
  </abi-instr>
</abi-corpus>
