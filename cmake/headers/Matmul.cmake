# The Matmul object and its tilers.
set(matmul_folders matmul lib/matmul lib/matrix/matmul adv_api/matmul adv_api/matrix/matmul include/adv_api/matmul)

cubekit_alias_headers(TO lib/matmul_intf.h UNDER ${matmul_folders}
    NAMES constant_tiling.h matmul.h matmul_client.h matmul_config.h matmul_intf.h tiling.h)
cubekit_alias_headers(TO lib/matmul_intf.h UNDER adv_api include/adv_api NAMES matmul_intf.h)
cubekit_alias_headers(TO tiling/tiling_api.h UNDER ${matmul_folders} tiling/matmul tiling/matrix
    NAMES bmm_tiling.h matmul_tiling.h matmul_tiling_base.h matmul_tilingdata.h)
cubekit_alias_headers(TO kernel_tiling/kernel_tiling.h UNDER . lib adv_api include/adv_api NAMES kernel_tiling.h)
