# cmake -DBUILD=FOLDER -P Wheel.cmake writes the wheel of python/ there.
# torch_npu lies in a folder of its own at the end of the path, so installing the wheel replaces no file of the vendor's.
get_filename_component(root ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
file(STRINGS ${root}/python/tilepod_torch.dist-info/METADATA version REGEX "^Version: ")
string(REPLACE "Version: " "" version ${version})
set(stage ${BUILD}/wheel)
set(hidden ${stage}/tilepod_torch/site)

file(REMOVE_RECURSE ${stage})
file(COPY ${root}/python/tilepod_torch DESTINATION ${stage} PATTERN __pycache__ EXCLUDE)
file(COPY ${root}/python/torch_npu ${root}/python/acl.py DESTINATION ${hidden} PATTERN __pycache__ EXCLUDE PATTERN include EXCLUDE)
file(COPY ${root}/include/acl ${root}/include/torch_npu DESTINATION ${hidden}/torch_npu/include)
file(COPY ${root}/python/tilepod_torch.dist-info/ DESTINATION ${stage}/tilepod_torch-${version}.dist-info)
file(WRITE ${stage}/tilepod_torch.pth "tilepod_torch/site\n")
execute_process(COMMAND /usr/bin/python3 -m wheel pack --dest-dir ${BUILD} ${stage} COMMAND_ERROR_IS_FATAL ANY)
