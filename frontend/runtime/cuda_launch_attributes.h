// Launches with attributes: clusters, and grids that overlap the one before them.
#pragma once

#include "cuda_launches.h"
#include "gpubmc/cuda_launch_types.h"
#include "warps.h"

// Older GPUs run the grids in turn. A program that has one of the two instructions is not built for those.
static bool can_overlap(void) {
  if (__gpubmc_capability >= 90 || __gpubmc_refers_to("__gpubmc_await_predecessor") ||
      __gpubmc_refers_to("__gpubmc_launch_dependents"))
    return true;
  __gpubmc_assumes("before sm_90 a dependent launch waits for the grid before it, as any other does (--arch)");
  return false;
}

static Extras extras_of(const cudaLaunchConfig_t* configuration) {
  Extras extras = {0};
  for (unsigned at = 0; at < configuration->numAttrs; ++at) {
    const cudaLaunchAttributeValue* value = &configuration->attrs[at].val;
    switch (configuration->attrs[at].id) {
      case cudaLaunchAttributeCooperative: extras.is_cooperative = value->cooperative != 0; break;
      case cudaLaunchAttributeClusterDimension:
        extras.cluster = (Dim3){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z};
        break;
      case cudaLaunchAttributeProgrammaticStreamSerialization:
        extras.is_dependent = value->programmaticStreamSerializationAllowed != 0 && can_overlap();
        break;
      case cudaLaunchAttributeMemSyncDomain:
        if (value->memSyncDomain != cudaLaunchMemSyncDomainDefault)
          __gpubmc_unsupported("a launch in another domain of memory synchronisation");
        break;
      case cudaLaunchAttributeIgnore:
      case cudaLaunchAttributeAccessPolicyWindow:
      case cudaLaunchAttributeClusterSchedulingPolicyPreference:
      case cudaLaunchAttributePriority:
      case cudaLaunchAttributePreferredSharedMemoryCarveout:
      case cudaLaunchAttributeNvlinkUtilCentricScheduling: break;
      default: __gpubmc_unsupported("this attribute of a launch");
    }
  }
  return extras;
}

cudaError_t __gpubmc_launch_with_attributes(const cudaLaunchConfig_t* configuration, const void* kernel,
                                            void** arguments) {
  return launch(kernel_at(kernel), configuration->gridDim, configuration->blockDim, arguments,
                configuration->dynamicSmemBytes, configuration->stream, extras_of(configuration));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* configuration, const void* kernel, void** arguments) {
  return __gpubmc_launch_with_attributes(configuration, kernel, arguments);
}

// The least answers, as for blocks.
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* address,
                                           const cudaLaunchConfig_t* configuration) {
  __gpubmc_assumes("the program is told that a device holds 1 cluster");
  const Kernel* kernel = kernel_at(address);
  Dim3 cluster = extras_of(configuration).cluster;
  if (!is_given(cluster) && !is_given(required_cluster(kernel))) return refuse(cudaErrorInvalidValue);
  if (!settle_cluster(kernel, &cluster)) return refuse(cudaErrorInvalidClusterSize);
  return *clusters = fits_shared_memory(kernel, configuration->dynamicSmemBytes), cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* address,
                                                 const cudaLaunchConfig_t* configuration) {
  __gpubmc_assumes("the program is told that a cluster has at most 2 blocks, unless its kernel fixes the size");
  const Kernel* kernel = kernel_at(address);
  const Dim3 required = required_cluster(kernel);
  *blocks = is_given(required) ? required.x * required.y * required.z
                               : __builtin_elementwise_min(most_cluster_blocks(kernel), (unsigned)kMultiprocessorsTold);
  return cudaSuccess;
}

// `griddepcontrol.wait`.
void __gpubmc_await_predecessor(void) {
  if (has_launch_attributes()) join(__gpubmc_position(__GPUBMC_PREDECESSOR, 0));
}

// `griddepcontrol.launch_dependents` publishes nothing, and a dependent may start without it here.
void __gpubmc_launch_dependents(void) {}
