<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libgsys-sqlite.so.0'>
  <elf-function-symbols>
    <elf-symbol name='gsys_sqlite_calls' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sqlite_create' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='gsys_sqlite_destroy' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='src/sqlite/sqlite.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eeb' id='36e5b9fa'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='3968' id='47eeff28'>
      <subrange length='496' type-id='f0981eeb' id='5261e820'/>
    </array-type-def>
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
    <class-decl name='gsys_sqlite_desc' size-in-bits='320' is-struct='yes' visibility='default' id='f1447028'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='level' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='max_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='host' type-id='b4ae6ee9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='gsys_allocator' type-id='0a045af1' id='270f40e8'/>
    <typedef-decl name='gsys_error' type-id='c42752da' id='5940688f'/>
    <typedef-decl name='gsys_grid_record' type-id='05cc8ba8' id='259b0d31'/>
    <typedef-decl name='gsys_grid_store' type-id='4d480b92' id='8f66eb55'/>
    <typedef-decl name='gsys_host' type-id='486c427e' id='ec984489'/>
    <typedef-decl name='gsys_job_fn' type-id='e09cdd5a' id='de6fc28b'/>
    <typedef-decl name='gsys_jobs' type-id='0a192de4' id='30c664af'/>
    <typedef-decl name='gsys_log_fn' type-id='5ba33c67' id='f84dd804'/>
    <typedef-decl name='gsys_profiler' type-id='4ccb5b31' id='09930d06'/>
    <typedef-decl name='gsys_result' type-id='3ff5601b' id='950fd5a6'/>
    <typedef-decl name='gsys_sqlite' type-id='04751780' id='db9d0fcb'/>
    <typedef-decl name='gsys_sqlite_desc' type-id='f1447028' id='1665325d'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='270f40e8' const='yes' id='d286f5b8'/>
    <pointer-type-def type-id='d286f5b8' size-in-bits='64' id='fc7494d6'/>
    <qualified-type-def type-id='259b0d31' const='yes' id='74e1fd41'/>
    <pointer-type-def type-id='74e1fd41' size-in-bits='64' id='6ac1ef71'/>
    <qualified-type-def type-id='8f66eb55' const='yes' id='267112a5'/>
    <pointer-type-def type-id='267112a5' size-in-bits='64' id='1300371d'/>
    <qualified-type-def type-id='ec984489' const='yes' id='8e0f0b39'/>
    <pointer-type-def type-id='8e0f0b39' size-in-bits='64' id='b4ae6ee9'/>
    <qualified-type-def type-id='30c664af' const='yes' id='26c462ff'/>
    <pointer-type-def type-id='26c462ff' size-in-bits='64' id='dc27954f'/>
    <qualified-type-def type-id='db9d0fcb' const='yes' id='9270401b'/>
    <pointer-type-def type-id='9270401b' size-in-bits='64' id='b7b50d23'/>
    <qualified-type-def type-id='1665325d' const='yes' id='6920214d'/>
    <pointer-type-def type-id='6920214d' size-in-bits='64' id='e4949525'/>
    <pointer-type-def type-id='5940688f' size-in-bits='64' id='d5fbac58'/>
    <pointer-type-def type-id='de6fc28b' size-in-bits='64' id='b9f535a2'/>
    <pointer-type-def type-id='f84dd804' size-in-bits='64' id='6342a5b3'/>
    <pointer-type-def type-id='09930d06' size-in-bits='64' id='a0ba3839'/>
    <pointer-type-def type-id='db9d0fcb' size-in-bits='64' id='94723646'/>
    <pointer-type-def type-id='94723646' size-in-bits='64' id='1bcbac04'/>
    <pointer-type-def type-id='21b2e2a8' size-in-bits='64' id='eb1bb752'/>
    <pointer-type-def type-id='56b89c74' size-in-bits='64' id='27817b86'/>
    <pointer-type-def type-id='84910ae1' size-in-bits='64' id='93b26fa5'/>
    <pointer-type-def type-id='ef09b006' size-in-bits='64' id='25b36430'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='372c10fc' size-in-bits='64' id='71b26e6e'/>
    <class-decl name='gsys_profiler' is-struct='yes' visibility='default' is-declaration-only='yes' id='4ccb5b31'/>
    <type-decl name='void' id='48b5725f'/>
    <class-decl name='gsys_sqlite' is-struct='yes' visibility='default' is-declaration-only='yes' id='04751780'/>
    <function-decl name='gsys_sqlite_create' mangled-name='gsys_sqlite_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sqlite_create'>
      <parameter type-id='e4949525'/>
      <parameter type-id='1bcbac04'/>
      <parameter type-id='d5fbac58'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sqlite_destroy' mangled-name='gsys_sqlite_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sqlite_destroy'>
      <parameter type-id='94723646'/>
      <return type-id='950fd5a6'/>
    </function-decl>
    <function-decl name='gsys_sqlite_calls' mangled-name='gsys_sqlite_calls' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='gsys_sqlite_calls'>
      <parameter type-id='b7b50d23'/>
      <return type-id='1300371d'/>
    </function-decl>
    <function-type size-in-bits='64' id='21b2e2a8'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='6ac1ef71'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='d5fbac58'/>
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
</abi-corpus>
