<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Config;

use Magento\Framework\App\Cache\StateInterface;
use Magento\Framework\App\Cache\TypeListInterface;

/**
 * The caches that hold what was rendered with the old configuration. In the admin panel, a controller marks them.
 */
class StaleCaches
{
    private const TYPES = ['config', 'block_html', 'full_page'];

    public function __construct(
        private readonly StateInterface $state,
        private readonly TypeListInterface $types,
    ) {
    }

    /** @return string[] */
    public function names(): array
    {
        return array_values(array_filter(self::TYPES, $this->state->isEnabled(...)));
    }

    public function mark(): void
    {
        $this->types->invalidate($this->names());
    }
}
