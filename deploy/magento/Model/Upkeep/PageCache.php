<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Upkeep;

use Magento\Framework\App\Config\ScopeConfigInterface;
use Storehand\Companion\Model\OptionalModules;

/**
 * What keeps whole pages, and for how long.
 */
class PageCache
{
    private const APPLICATIONS = [1 => 'built-in', 2 => 'varnish', 42 => 'fastly'];

    public function __construct(
        private readonly ScopeConfigInterface $settings,
        private readonly OptionalModules $modules,
    ) {
    }

    public function application(): ?string
    {
        $chosen = (int) $this->settings->getValue('system/full_page_cache/caching_application');
        return $this->modules->has('Magento_PageCache') ? self::APPLICATIONS[$chosen] ?? 'other' : null;
    }

    public function lifetime(): ?int
    {
        return (int) $this->settings->getValue('system/full_page_cache/ttl') ?: null;
    }
}
