# Each host keeps its files under this folder, in place of /etc. `npm start` gives `scratch` with -e.
etc: "{{ scratch }}/{{ inventory_hostname }}"
shop_domain: shop.example
