# shellcheck shell=bash
# Steps of .ci/run: the GPU kernels, on a machine that has no GPU.

# Oclgrind reports bad addresses, races and divergent barriers in a log.
emulated() {
	echo /usr/lib/oclgrind/liboclgrind-rt-icd.so >"$scratch/oclgrind.icd"
	(
		export CGO_ENABLED=0 OCL_ICD_VENDORS=$scratch OCLGRIND_DATA_RACES=1 OCLGRIND_CHECK_API=1 POWHASH_REQUIRE=oclgrind
		go test -count 1 -v -run TestEmulated "${families[@]}"
		# With room for its S-boxes, yespower speculates.
		OCLGRIND_LOCAL_MEM_SIZE=131072 go test -count 1 -v -run TestEmulated/1.0 ./yescrypt
	) 2>&1 | tee "$scratch/log" | tail -n 100
	! grep -qvE '^(=== |\s*--- PASS|PASS$|ok\s)' "$scratch/log" || fail "Oclgrind objects"
}

# The oldest compiler that is supported, which also serves older GPUs.
nvrtc12() {
	from_conda "$tools/nvrtc12" cuda-nvrtc=12.0
	CGO_ENABLED=0 CUDA_PATH=$tools/nvrtc12 POWHASH_LONG=1 POWHASH_REQUIRE=nvrtc go test -run TestCompile ./...
}

# A second OpenCL, Intel's for CPUs, with its own layouts and with those of other vendors' cards.
cards() {
	mkdir "$scratch/vendors"
	echo "$tools/intel/lib/intel-ocl-cpu/libintelocl.so" >"$scratch/vendors/intel.icd"
	CGO_ENABLED=0 OCL_ICD_VENDORS=$scratch/vendors POWHASH_REQUIRE=opencl,cards go test -count 1 -run TestOtherCards "${families[@]}"
}

# Each vendor's own compiler must keep the hot kernels in registers. NVRTC 12.9 serves sm_61 to sm_120.
compilers() {
	local root=$tools/compilers
	from_conda "$root" cuda-nvrtc=12.9 cuda-cuobjdump=12.9 rocm-device-libs=6.4.3
	from_debian clang-19 intel-opencl-icd libigc1 libigdfcl1
	CGO_ENABLED=0 CUDA_PATH=$root PATH=$PATH:$root/bin HIP_DEVICE_LIB_PATH=$root/lib/amdgcn/bitcode POWHASH_REQUIRE=compilers \
		go test -count 1 -run 'TestSpills|TestBarriers' "${families[@]}"
}
