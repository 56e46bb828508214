<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Platform\Probe;

use Magento\Framework\App\DeploymentConfig;
use Storehand\Companion\Model\Platform\Reading;

class Sessions implements ProbeInterface
{
    public function __construct(private readonly DeploymentConfig $deployment, private readonly Redis $redis)
    {
    }

    public function probe(Reading $reading): void
    {
        $reading->product = $this->deployment->get('session/save') ?: 'files';
        if (in_array($reading->product, ['redis', 'valkey'], true)) {
            $this->redis->read($this->deployment->get("session/$reading->product") ?: [], $reading);
        } else {
            $reading->probed = false;
        }
    }
}
