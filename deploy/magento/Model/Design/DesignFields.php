<?php

declare(strict_types=1);

namespace Storehand\Companion\Model\Design;

use Magento\Email\Model\ResourceModel\Template\CollectionFactory as TemplateCollectionFactory;
use Magento\Theme\Model\Design\Config\MetadataProviderInterface;
use Magento\Theme\Model\ResourceModel\Theme\CollectionFactory as ThemeCollectionFactory;
use Storehand\Companion\Api\Data\Config\Option;
use Storehand\Companion\Model\Config\Field;
use Storehand\Companion\Model\Config\Scope;

/**
 * The fields of the design form. Their choices and rules are in UI components, which only render in the admin area.
 */
class DesignFields
{
    private const YES_OR_NO = ['head_demonotice', 'header_translate_title', 'footer_report_bugs'];
    private const ROBOTS = ['INDEX,FOLLOW', 'NOINDEX,FOLLOW', 'INDEX,NOFOLLOW', 'NOINDEX,NOFOLLOW'];
    private const POSITIONS = ['stretch', 'tile', 'top-left', 'top-right', 'bottom-left', 'bottom-right', 'center'];

    public function __construct(
        private readonly MetadataProviderInterface $metadata,
        private readonly ThemeCollectionFactory $themes,
        private readonly TemplateCollectionFactory $templates,
    ) {
    }

    /** @return array<string, Field> By name. */
    public function all(): array
    {
        $fields = [];
        $scopes = [Scope::DEFAULT, Scope::WEBSITES, Scope::STORES];
        foreach ($this->metadata->get() as $name => $declared) {
            $declared['validate'] = match (1) {
                preg_match('/_logo_(width|height)$|^pagination_pagination_frame/', $name) => 'validate-digits',
                preg_match('/_imageOpacity$/', $name) => 'validate-digits digits-range-0-100',
                default => '',
            };
            $path = $declared['path'];
            $fields[$name] = new Field($path, $path, $name, null, 'Magento_Config::config_design', $scopes, $declared);
        }
        return $fields;
    }

    /** @return Option[]|null */
    public function options(string $name): ?array
    {
        $labels = match (true) {
            $name === 'theme_theme_id' => ['' => 'No theme'] + $this->themeTitles(),
            $name === 'email_header_template', $name === 'email_footer_template' =>
                ["design_$name" => 'Built-in']
                    + array_column($this->templates->create()->toOptionArray(), 'label', 'value'),
            $name === 'default_robots' => array_combine(self::ROBOTS, self::ROBOTS),
            in_array($name, self::YES_OR_NO, true) => [1 => 'Yes', 0 => 'No'],
            str_starts_with($name, 'watermark_') && str_ends_with($name, '_position') =>
                array_combine(self::POSITIONS, self::POSITIONS),
            default => null,
        };
        $option = fn ($value, $label) => new Option((string) $value, (string) $label);
        return $labels ? array_map($option, array_keys($labels), $labels) : null;
    }

    /** @return array<int, string> */
    private function themeTitles(): array
    {
        return array_column($this->themes->create()->addAreaFilter()->getData(), 'theme_title', 'theme_id');
    }
}
