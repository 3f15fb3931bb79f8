# Other machines, as their kernels would show them.
cases:
  - name: two sockets with threads
    given: |
      pretend
      for n in 0 1 2 3 4 5 6 7; do
        printf 'processor\t: %s\nvendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel name\t: Xeon: Gold\n' $n
        printf 'physical id\t: %s\nsiblings\t: 4\ncore id\t\t: %s\ncpu cores\t: 2\nflags\t\t: fpu vme\n\n' $((n / 4)) $((n % 2))
      done > /proc/cpuinfo
    args: { filter: ["processor*", flags] }
    ignore: [ansible_facts.ansible_processor_nproc]
  - name: ARM
    given: |
      pretend
      for n in 0 1 2 3; do printf 'processor\t: %s\nBogoMIPS\t: 50.00\nFeatures\t: fp asimd\nCPU part\t: 0xd0c\n\n' $n; done > /proc/cpuinfo
    args: { filter: ["processor*", flags] }
    ignore: [ansible_facts.ansible_processor_nproc]
  - name: memory
    given: |
      pretend
      printf '%s: %s kB\n' MemTotal 4026000 MemFree 1000700 Buffers 90900 Cached 700900 SwapCached 5000 SwapTotal 999420 SwapFree 800000 > /proc/meminfo
    args: { filter: ["mem*", "swap*"] }
  - name: the command line
    given: pretend; echo 'root=UUID=1-2 ro console=tty0 console=ttyS0,115200 name="a b"' > /proc/cmdline
    args: { filter: "*cmdline" }
  - name: bare metal
    given: pretend sys_vendor='Dell Inc.' product_name='PowerEdge R640' chassis_type=23 bios_date=01/02/2024 board_serial=.1. chassis_asset_tag=
    args: { filter: ["virtualization*", "bios*", "board*", "chassis*", "product*", system_vendor, form_factor] }
  - name: a host of KVM
    given: pretend product_name=Server; echo 'kvm 1 0 - Live' > /proc/modules
    args: { filter: virtualization* }
  - { name: QEMU, given: pretend sys_vendor=QEMU product_name='Standard PC', args: { filter: virtualization* } }
  - {
      name: EC2,
      given: pretend sys_vendor='Amazon EC2' bios_vendor='Amazon EC2' product_name=t3.micro,
      args: { filter: virtualization* },
    }
  - {
      name: Google,
      given: pretend sys_vendor=Google product_name='Google Compute Engine',
      args: { filter: virtualization* },
    }
  - { name: Hetzner, given: pretend bios_vendor=Hetzner product_name=vServer, args: { filter: virtualization* } }
  - {
      name: OpenStack,
      given: pretend sys_vendor='OpenStack Foundation' product_name='OpenStack Nova',
      args: { filter: virtualization* },
    }
  - { name: VMware, given: pretend product_name='VMware Virtual Platform', args: { filter: virtualization* } }
  - {
      name: VirtualBox,
      given: pretend bios_vendor='innotek GmbH' product_name=VirtualBox,
      args: { filter: virtualization* },
    }
  - {
      name: Hyper-V,
      given: pretend sys_vendor='Microsoft Corporation' product_name='Virtual Machine',
      args: { filter: virtualization* },
    }
  - { name: Xen, given: pretend; mkdir /proc/xen; touch /proc/xen/capabilities, args: { filter: virtualization* } }
  - name: LXC
    given: pretend; printf 'TERM=linux\0container=lxc\0' > /proc/1/environ
    args: { filter: virtualization* }
    ignore: [ansible_facts.ansible_virtualization_tech_guest]
  - name: an init that does not tell
    given: pretend; echo init > /proc/1/comm
    args: { filter: service_mgr }
  - name: disks
    given: |
      pretend
      mkdir -p /sys/devices/disk/sda/queue /sys/devices/disk/sda/device /sys/devices/disk/sda/sda1/holders /sys/block
      ln -s ../devices/disk/sda /sys/block; cd /sys/block/sda
      echo 41943040 > size; echo 0 > removable; echo 'QEMU    ' > device/vendor; echo 'QEMU HARDDISK' > device/model
      echo 512 > queue/logical_block_size; echo 1 > queue/rotational; echo 0 > queue/discard_granularity
      echo 'none [mq-deadline]' > queue/scheduler; echo 2048 > sda1/start; echo 1953125 > sda1/size
      mkdir -p /dev/disk/by-uuid /dev/disk/by-id; ln -sf ../../sda1 /dev/disk/by-uuid/12-34; ln -sf ../../sda /dev/disk/by-id/wwn-0x5001
    args: { filter: "device*" }
